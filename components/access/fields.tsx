'use client';

import { Eye, EyeOff } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { useFormContext, useWatch } from 'react-hook-form';
import { Button } from '@/components/ui/button';
import { SelectField, TextField, useMistake } from '@/components/ui/form';
import { Field, Input } from '@/components/ui/fields';
import { APP_ROLES, type AppRole, PASSWORD_LENGTH, type Role } from '@/policy/access';

export function EmailField(input: ComponentProps<'input'>): ReactNode {
  const t = useTranslations('access');
  return (
    <TextField
      type="email"
      autoComplete="username"
      required
      {...input}
      name="email"
      label={t('email')}
      className="[&_input:read-only]:bg-sunken"
    />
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
  return (
    <Field
      label={label ?? t('access.password')}
      hint={fresh && t('access.passwordHint', { min: PASSWORD_LENGTH.min })}
      error={useMistake(name)}
    >
      <div className="relative">
        <Input
          type={shown ? 'text' : 'password'}
          autoComplete={fresh ? 'new-password' : 'current-password'}
          autoFocus={autoFocus}
          required
          className="w-full pr-9"
          {...useFormContext().register(name)}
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

export function RoleOptions(): ReactNode {
  const t = useTranslations('access.role');
  return APP_ROLES.map((role) => (
    <option key={role} value={role}>
      {t(role)}
    </option>
  ));
}

export function RoleField({ label }: { label: string }): ReactNode {
  const t = useTranslations('access.roleHint');
  const role = useWatch<{ role: AppRole }, 'role'>({ name: 'role' });
  return (
    <SelectField name="role" label={label} hint={t(role)}>
      <RoleOptions />
    </SelectField>
  );
}

/** A new form's role. */
export const DEVELOPER: { role: AppRole } = { role: 'developer' };

/** The role that an invitation gives, as the texts name it. */
export function roleNameOf({ role, readOnly }: { role: Role | null; readOnly: boolean }): Role | 'readOnlyOperator' {
  if (role && role !== 'operator') return role;
  return readOnly ? 'readOnlyOperator' : 'operator';
}

export function OperatorRoleField(): ReactNode {
  const t = useTranslations('access');
  const role = useWatch<{ role: AppRole }, 'role'>({ name: 'role' });
  return (
    <SelectField
      name="role"
      label={t('roleLabel')}
      hint={t(role === 'read-only' ? 'roleHint.readOnlyOperator' : 'roleHint.operator')}
    >
      <option value="developer">{t('role.operator')}</option>
      <option value="read-only">{t('role.readOnlyOperator')}</option>
    </SelectField>
  );
}
