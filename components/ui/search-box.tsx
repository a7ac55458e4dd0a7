'use client';

import clsx from 'clsx';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { Input } from './fields';

const TYPING_PAUSE_MS = 300;

interface Typing {
  text: string;
  setText: (text: string) => void;
  paused: boolean;
}

/** A box's text. It is reported, trimmed, when typing pauses, and follows `value` when something else changes that. */
export function useTyping(value: string, onPause: (text: string) => unknown): Typing {
  const [text, setText] = useState(value);
  const [followed, setFollowed] = useState(value);
  const [reported, setReported] = useState<string | null>(null);
  const [pausedAt, setPausedAt] = useState(value);
  if (value !== followed) {
    setFollowed(value);
    if (value !== reported) setText(value);
    setReported(null);
  }
  const report = useEffectEvent(() => {
    setPausedAt(text);
    if (text.trim() === value) return;
    setReported(text.trim());
    onPause(text.trim());
  });
  useEffect(() => {
    const timer = setTimeout(() => report(), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return { text, setText, paused: pausedAt === text };
}

interface SearchBoxProps {
  label: string;
  value: string;
  onSearch: (text: string) => void;
  autoFocus?: boolean;
  className?: string;
}

export function SearchBox({ label, value, onSearch, autoFocus, className }: SearchBoxProps): ReactNode {
  const { text, setText } = useTyping(value, onSearch);
  return (
    <div className={clsx('relative', className)}>
      <Search className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted" />
      <Input
        type="search"
        maxLength={256}
        autoFocus={autoFocus}
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="w-full pl-8"
      />
    </div>
  );
}
