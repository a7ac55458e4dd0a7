'use client';

import { Tabs as RadixTabs, ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';

interface ChoiceProps<Value extends string> {
  label: string;
  value: string;
  onChange: (value: Value) => void;
  options: readonly { value: Value; label: ReactNode }[];
}

/** Its children are the chosen tab's content. */
export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  options,
  children,
}: ChoiceProps<Value> & { children: ReactNode }): ReactNode {
  return (
    <RadixTabs.Root value={value} onValueChange={(next) => onChange(next as Value)} className="min-w-0">
      <RadixTabs.List aria-label={label} className="flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]">
        {options.map((option) => (
          <RadixTabs.Trigger
            key={option.value}
            value={option.value}
            className="h-9 border-b-2 border-transparent font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
          >
            {option.label}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      <RadixTabs.Content value={value} className="mt-5 grid grid-cols-1 gap-5">
        {children}
      </RadixTabs.Content>
    </RadixTabs.Root>
  );
}

/** One of a few short choices, all in view. */
export function Segmented<Value extends string>({ label, value, onChange, options }: ChoiceProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
      className="inline-flex w-fit max-w-full flex-wrap rounded-md border bg-sunken p-px"
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className="h-6 rounded-[5px] px-2.5 text-xs font-medium whitespace-nowrap text-muted hover:text-ink data-[state=on]:bg-surface data-[state=on]:text-ink data-[state=on]:ring data-[state=on]:ring-line-strong"
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
