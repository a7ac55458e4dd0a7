'use client';

import { Eye, EyeOff } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/button';
import { Field, Input, Select } from '@/components/ui/fields';
import { APP_ROLES, type AppRole, PASSWORD_LENGTH } from '@/policy/access';

/** Not trimmed, unlike other text: a space is part of a password. */
export function passwordIn(data: FormData, name = 'password'): string {
  const value = data.get(name);
  return typeof value === 'string' ? value : '';
}

export function EmailField(input: ComponentProps<'input'>): ReactNode {
  const t = useTranslations('access');
  return (
    <Field label={t('email')}>
      <Input name="email" type="email" autoComplete="username" required className="read-only:bg-sunken" {...input} />
    </Field>
  );
}

interface PasswordFieldProps {
  label?: string;
  name?: string;
  /** One that is being chosen, not recalled. */
  fresh?: boolean;
  autoFocus?: boolean;
}

export function PasswordField({ label, name = 'password', fresh, autoFocus }: PasswordFieldProps): ReactNode {
  const t = useTranslations();
  const [shown, setShown] = useState(false);
  const rules = fresh ? { minLength: PASSWORD_LENGTH.min, maxLength: PASSWORD_LENGTH.max } : {};
  return (
    <Field label={label ?? t('access.password')} hint={fresh && t('access.passwordHint', { min: PASSWORD_LENGTH.min })}>
      <div className="relative">
        <Input
          name={name}
          type={shown ? 'text' : 'password'}
          autoComplete={fresh ? 'new-password' : 'current-password'}
          autoFocus={autoFocus}
          required
          className="w-full pr-9"
          {...rules}
        />
        <Button
          variant="ghost"
          size="sm"
          icon={shown ? EyeOff : Eye}
          aria-label={t(shown ? 'ui.hide' : 'ui.reveal')}
          onClick={() => setShown(!shown)}
          className="absolute top-0.5 right-0.5"
        />
      </div>
    </Field>
  );
}

export function RoleSelect(select: ComponentProps<'select'>): ReactNode {
  const t = useTranslations('access.role');
  return (
    <Select {...select}>
      {APP_ROLES.map((role) => (
        <option key={role} value={role}>
          {t(role)}
        </option>
      ))}
    </Select>
  );
}

export function RoleField({ label }: { label: string }): ReactNode {
  const t = useTranslations('access.roleHint');
  const [role, setRole] = useState<AppRole>('developer');
  return (
    <Field label={label} hint={t(role)}>
      <RoleSelect name="role" value={role} onChange={(event) => setRole(event.target.value as AppRole)} />
    </Field>
  );
}
