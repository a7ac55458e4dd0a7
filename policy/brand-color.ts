type Rgb = number[];
type Theme = 'light' | 'dark';

/** The portal's colours that follow the brand's, as `#rrggbb`. */
export type Accent = { accent: string; soft: string; onAccent: string };

// WCAG 2's level AA for ordinary text.
const READABLE = 4.5;
// A button lets this much of the page through under the pointer.
const HOVER_FADE = 0.1;
const SOFT_TINT = 0.1;
const STEPS = 100;

/** From app/globals.css. A link may stand on any of the `grounds`, of which the first is a card's. */
const THEMES: Record<Theme, { grounds: string[]; muted: string; onAccent: string; furthest: string }> = {
  light: {
    grounds: ['#ffffff', '#f7f6f2', '#f1efe9', '#e4f4ea', '#fcf1d8', '#fdebe8'],
    muted: '#5f6069',
    onAccent: '#ffffff',
    furthest: '#000000',
  },
  dark: {
    grounds: ['#191a1f', '#111215', '#22242a', '#15291f', '#302512', '#361b1b'],
    muted: '#a2a4ad',
    onAccent: '#111215',
    furthest: '#ffffff',
  },
};

/** `#ABC` and `aabbcc` are both `#aabbcc`. Null for what is no colour. */
export function fullColor(typed: string): string | null {
  const digits = /^#?((?:[\da-f]{3}){1,2})$/.exec(typed.trim().toLowerCase())?.[1];
  return digits ? `#${digits.length === 3 ? digits.replace(/./g, '$&$&') : digits}` : null;
}

const rgbOf = (hex: string): Rgb => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

function mix(from: string, to: string, share: number): string {
  const target = rgbOf(to);
  const mixed = rgbOf(from).map((value, channel) => Math.round(value + ((target[channel] ?? 0) - value) * share));
  return `#${mixed.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
}

function luminanceOf(hex: string): number {
  const [red = 0, green = 0, blue = 0] = rgbOf(hex)
    .map((value) => value / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function isReadable(text: string, ground: string): boolean {
  const [one, other] = [luminanceOf(text) + 0.05, luminanceOf(ground) + 0.05];
  return Math.max(one / other, other / one) >= READABLE;
}

/** A brand's colour in one theme: itself where text stays readable, and otherwise darkened or lightened just until it does. */
export function accentOf(color: string, theme: Theme): Accent {
  const { grounds, muted, onAccent, furthest } = THEMES[theme];
  for (let step = 0; ; step++) {
    const accent = mix(color, furthest, step / STEPS);
    const soft = mix(grounds[0] ?? '', accent, SOFT_TINT);
    const readable =
      isReadable(muted, soft) &&
      [soft, ...grounds].every(
        (ground) => isReadable(accent, ground) && isReadable(onAccent, mix(accent, ground, HOVER_FADE)),
      );
    if (readable || step === STEPS) return { accent, soft, onAccent };
  }
}
