import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

export const TONES: Record<Tone, { text: string; fill: string; border: string; icon: LucideIcon }> = {
  neutral: { text: 'text-muted', fill: 'bg-sunken', border: 'border-line', icon: Info },
  accent: { text: 'text-accent', fill: 'bg-accent-soft', border: 'border-accent/20', icon: Info },
  good: { text: 'text-good', fill: 'bg-good-soft', border: 'border-good/20', icon: CircleCheck },
  warn: { text: 'text-warn', fill: 'bg-warn-soft', border: 'border-warn/25', icon: TriangleAlert },
  bad: { text: 'text-bad', fill: 'bg-bad-soft', border: 'border-bad/20', icon: CircleAlert },
};
