'use client';

import { Check } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useAction } from '@/components/data/action';
import { useEdit } from '@/components/data/edit';
import { useRead } from '@/components/data/read';
import { useMe } from '@/components/data/use-viewer';
import { Shell } from '@/components/shell/shell';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Form, FormError, Submit } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { goToProvider } from './enter';
import { PasswordField } from './fields';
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
  const account = useRead('/me/account', { enabled: me.kind === 'user' });
  const oidcName = useRead('/auth/options').data?.oidcName ?? null;
  const [timesSaved, setTimesSaved] = useState(0);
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
      badge={me.operator && <Badge tone="accent">{t(me.scopes ? 'role.readOnlyOperator' : 'role.operator')}</Badge>}
    >
      <OidcProblem name={oidcName} />
      <Loaded query={account}>
        {({ hasPassword, hasIdentity, formerProvider }) => (
          <div className="grid max-w-xl grid-cols-1 gap-5">
            {!hasIdentity && (
              <PasswordCard
                key={timesSaved}
                email={me.name}
                hasPassword={hasPassword}
                onSaved={() => setTimesSaved(timesSaved + 1)}
              />
            )}
            {formerProvider && !oidcName && <Empty title={t('account.providerGone')} />}
            {oidcName && <IdentityCard name={oidcName} connected={hasIdentity && !formerProvider} />}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

interface PasswordCardProps {
  email: string;
  hasPassword: boolean;
  onSaved: () => void;
}

function PasswordCard({ email, hasPassword, onSaved }: PasswordCardProps): ReactNode {
  const t = useTranslations('access');
  const edit = useEdit({
    values: { currentPassword: '', password: '' },
    send: (api, { body }) => api('PUT /me/password', { body }),
    // A password manager fills it in unasked.
    guarded: false,
    done: t('account.passwordSaved'),
    onDone: onSaved,
  });
  return (
    <Card title={t('password')} description={t(hasPassword ? 'account.changeHint' : 'account.setHint')}>
      <Form edit={edit}>
        {/* Tells a password manager whose password this is. */}
        <input hidden readOnly autoComplete="username" value={email} />
        {hasPassword && <PasswordField label={t('account.current')} name="currentPassword" />}
        <PasswordField label={t('newPassword')} fresh />
        <FormError />
        <Submit className="justify-self-start">{t(hasPassword ? 'account.change' : 'account.set')}</Submit>
      </Form>
    </Card>
  );
}

function IdentityCard({ name, connected }: { name: string; connected: boolean }): ReactNode {
  const t = useTranslations('access.account');
  const connect = useAction(async (api) => {
    // The way through the provider goes by the cookie alone, so first see that it is still this tab's.
    await api('GET /me');
    await goToProvider('/account?connect');
  });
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
          <Button busy={connect.busy} onClick={() => connect.run()}>
            {t('connect')}
          </Button>
        )
      }
    />
  );
}
