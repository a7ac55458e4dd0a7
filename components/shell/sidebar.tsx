'use client';

import { CircleUser, Ellipsis, Eye, FlaskConical, LogOut } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, use } from 'react';
import { leaveFor } from '@/components/access/enter';
import { ReturnLink } from '@/components/branding/return-link';
import { useAction } from '@/components/data/action';
import { useErrorText } from '@/components/data/error-text';
import { isShutOut } from '@/components/data/query-client';
import { ApplicationContext, useMe } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Menu, MenuItem } from '@/components/ui/menu';
import { useToast } from '@/components/ui/toast';
import { useLeave } from '@/components/ui/unsaved-work';
import { GUEST_NAME, isGuest } from '@/policy/access';
import { IS_FRAMED } from './embedded';
import { Logo } from './logo';
import { Navigation } from './navigation';
import { PreferenceChoices } from './preference-choices';
import { Switcher } from './switcher';

/** The logo, and what the viewer should never lose sight of: that this is a demo, or that they can only read. */
export function Masthead(): ReactNode {
  const t = useTranslations('shell');
  const me = useMe();
  const app = use(ApplicationContext);
  return (
    <div className="flex min-h-8 min-w-0 items-center gap-2 lg:flex-wrap">
      <Logo />
      {me.demo && (
        <span title={t('demoHint')} className="flex">
          <Badge tone="warn" icon={FlaskConical}>
            {t('demo')}
          </Badge>
        </span>
      )}
      {(me.scopes ?? (app && !me.operator && me.roles[app.id] === 'read-only')) && (
        <Badge icon={Eye}>{t('readOnly')}</Badge>
      )}
    </div>
  );
}

export function Sidebar(): ReactNode {
  const t = useTranslations('shell');
  const me = useMe();
  const [toast, errorText] = [useToast(), useErrorText()];
  // A guest has no password to sign in with, and is told that their link has ended.
  const leave = useLeave();
  const signOut = useAction((api) => api('POST /auth/logout').then(() => leaveFor(isGuest(me) ? '/' : '/sign-in')), {
    onError(error) {
      // Otherwise this tab's sign-in is over already, which the shell is about to say.
      if (!isShutOut(error) || error.status !== 401) toast(t('signOutFailed', { reason: errorText(error) }), 'bad');
    },
  });
  return (
    <div className="flex h-full flex-col gap-3 p-3">
      <div className="px-1.5">
        <Masthead />
      </div>
      {!IS_FRAMED && <Switcher />}
      <div className="-mx-1 grow overflow-y-auto p-1">
        <Navigation />
      </div>
      <ReturnLink />
      <Menu
        trigger={
          <button
            type="button"
            title={t('accountMenu')}
            className="flex h-9 shrink-0 items-center gap-2.5 rounded-md px-2 text-left hover:bg-sunken"
          >
            <CircleUser className="text-muted" />
            <span className="min-w-0 grow truncate">
              {isGuest(me) && me.name === GUEST_NAME ? t('visitor') : me.name}
            </span>
            <Ellipsis className="text-muted" />
          </button>
        }
      >
        <PreferenceChoices />
        {me.kind === 'user' && (
          <MenuItem icon={CircleUser} href="/account">
            {t('account')}
          </MenuItem>
        )}
        {!IS_FRAMED && (
          <MenuItem icon={LogOut} onSelect={() => leave(signOut.run)}>
            {t('signOut')}
          </MenuItem>
        )}
      </Menu>
    </div>
  );
}
