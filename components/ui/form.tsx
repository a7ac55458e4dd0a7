'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { fieldError } from '@/components/data/api';
import { Banner } from './banner';

interface FormProps {
  /** Gets a function that reads a named control's trimmed text, and the whole form's data. */
  onSubmit: (text: (name: string) => string, data: FormData) => void;
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, className, children }: FormProps): ReactNode {
  return (
    <form
      className={clsx('grid grid-cols-1 gap-4', className)}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => {
          const value = data.get(name);
          return typeof value === 'string' ? value.trim() : '';
        }, data);
      }}
    >
      {children}
    </form>
  );
}

/** A form's error, unless one of `fields` shows it already. */
export function FormError({ error, fields = [] }: { error: Error | null; fields?: string[] }): ReactNode {
  if (!error || fields.some((field) => fieldError(error, field))) return null;
  return <Banner tone="bad" role="alert" title={error.message} />;
}
