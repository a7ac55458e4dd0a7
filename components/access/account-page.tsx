'use client';

import { Check } from 'lucide-react';
import { signIn } from 'next-auth/react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { AccountOut, SignInOptionsOut } from '@/api/schemas/access';
import { api, fieldError } from '@/components/data/api';
import { useAction, useApi } from '@/components/data/use-api';
import { useMe } from '@/components/data/use-viewer';
import { Shell } from '@/components/shell/shell';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Form } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { PasswordField, passwordIn } from './fields';
import { Problem } from './problem';
import { OidcProblem } from './sign-in-options';

export function AccountPage(): ReactNode {
  return (
    <Shell>
      <Account />
    </Shell>
  );
}

function Account(): ReactNode {
  const t = useTranslations('access');
  const me = useMe();
  const account = useApi<AccountOut>(me.kind === 'user' ? '/me/account' : null);
  const oidcName = useApi<SignInOptionsOut>('/auth/options').data?.oidcName ?? null;
  if (me.kind !== 'user') {
    return (
      <Page title={t('account.title')}>
        <Empty title={t('account.none')} />
      </Page>
    );
  }
  return (
    <Page
      title={t('account.title')}
      description={me.name}
      badge={me.operator && <Badge tone="accent">{t('role.operator')}</Badge>}
    >
      <OidcProblem name={oidcName} conflict={t('account.identityTaken')} />
      <Loaded query={account}>
        {({ hasPassword, hasIdentity, formerProvider }) => (
          <div className="grid max-w-xl grid-cols-1 gap-5">
            {!hasIdentity && <PasswordCard email={me.name} hasPassword={hasPassword} />}
            {formerProvider && !oidcName && <Empty title={t('account.providerGone')} />}
            {oidcName && <IdentityCard name={oidcName} connected={hasIdentity && !formerProvider} />}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function PasswordCard({ email, hasPassword }: { email: string; hasPassword: boolean }): ReactNode {
  const t = useTranslations('access');
  const [timesSaved, setTimesSaved] = useState(0);
  const change = useAction((body: object) => api('PUT', '/me/password', body), {
    done: t('account.passwordSaved'),
    onDone: () => setTimesSaved(timesSaved + 1),
    inline: true,
  });
  return (
    <Card title={t('password')} description={t(hasPassword ? 'account.changeHint' : 'account.setHint')}>
      <Form
        key={timesSaved}
        onSubmit={(_, data) =>
          change.mutate({ password: passwordIn(data), currentPassword: passwordIn(data, 'current') })
        }
      >
        {/* Tells a password manager whose password this is. */}
        <input hidden readOnly autoComplete="username" value={email} />
        {hasPassword && <PasswordField label={t('account.current')} name="current" />}
        <PasswordField label={t('newPassword')} fresh />
        <Problem
          error={change.error}
          means={fieldError(change.error, 'currentPassword') ? { 422: t('account.wrongCurrent') } : {}}
        />
        <Button type="submit" variant="primary" busy={change.isPending} className="justify-self-start">
          {t(hasPassword ? 'account.change' : 'account.set')}
        </Button>
      </Form>
    </Card>
  );
}

function IdentityCard({ name, connected }: { name: string; connected: boolean }): ReactNode {
  const t = useTranslations('access.account');
  return (
    <Card
      title={name}
      description={t(connected ? 'connectedHint' : 'connectHint', { name })}
      actions={
        connected ? (
          <Badge tone="good" icon={Check}>
            {t('connected')}
          </Badge>
        ) : (
          <Button onClick={() => void signIn('oidc', { callbackUrl: '/account?connect' })}>{t('connect')}</Button>
        )
      }
    />
  );
}
