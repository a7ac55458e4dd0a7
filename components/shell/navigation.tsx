'use client';

import clsx from 'clsx';
import {
  Activity,
  Bell,
  BookOpen,
  Boxes,
  ClipboardList,
  FlaskConical,
  Gauge,
  KeyRound,
  type LucideIcon,
  Palette,
  ScrollText,
  Send,
  Settings,
  Split,
  Tags,
  Undo2,
  Users,
  Webhook,
} from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { type ReactNode, use } from 'react';
import { useIsOpen } from '@/components/branding/use-brand';
import { ApplicationContext, useMe } from '@/components/data/use-viewer';
import { isGuest } from '@/policy/access';
import type { Texts } from '@/text/portal';

type Name = keyof Texts['shell']['nav'];

interface Group {
  heading?: Name;
  links: [name: Name, icon: LucideIcon, href: string][];
}

function applicationGroups(path: string): Group[] {
  return [
    {
      links: [
        ['overview', Gauge, path],
        ['endpoints', Webhook, `${path}/endpoints`],
        ['deliveries', Send, `${path}/deliveries`],
        ['hooks', Split, `${path}/hooks`],
        ['alerts', Bell, `${path}/alerts`],
      ],
    },
    {
      heading: 'reference',
      links: [
        ['events', Tags, `${path}/events`],
        ['policy', ScrollText, `${path}/policy`],
        ['lab', FlaskConical, `${path}/lab`],
        ['guide', BookOpen, `${path}/guide`],
      ],
    },
    {
      heading: 'manage',
      links: [
        ['members', Users, `${path}/members`],
        ['tokens', KeyRound, `${path}/tokens`],
        ['audit', ClipboardList, `${path}/audit`],
        ['settings', Settings, `${path}/settings`],
      ],
    },
  ];
}

const NOT_FOR_GUESTS: Name[] = ['members', 'tokens'];

const HOME: Group = {
  links: [
    ['applications', Boxes, '/'],
    ['allDeliveries', Send, '/deliveries'],
  ],
};

const OPERATOR: Group = {
  heading: 'operator',
  links: [
    ['backlog', Activity, '/operator'],
    ['retractions', Undo2, '/operator/retractions'],
    ['policies', ScrollText, '/operator/policies'],
    ['eventTypes', Tags, '/operator/event-types'],
    ['alerts', Bell, '/operator/alerts'],
    ['webhooks', Webhook, '/operator/webhooks'],
    ['keys', KeyRound, '/operator/keys'],
    ['users', Users, '/operator/users'],
    ['branding', Palette, '/operator/branding'],
    ['audit', ClipboardList, '/operator/audit'],
  ],
};

export function Navigation(): ReactNode {
  const t = useTranslations('shell.nav');
  const me = useMe();
  const app = use(ApplicationContext);
  const isOpen = useIsOpen();
  const isShown = (name: Name): boolean => isOpen(name) && !(isGuest(me) && NOT_FOR_GUESTS.includes(name));
  const groups = (app ? applicationGroups(`/app/${app.id}`) : me.operator ? [HOME, OPERATOR] : [HOME])
    .map((group) => ({ ...group, links: group.links.filter(([name]) => isShown(name)) }))
    .filter(({ links }) => links.length > 0);
  // The address may name the application by its uid, and a message belongs under Deliveries.
  const here = usePathname()
    .replace(/^\/app\/[^/]+/, `/app/${app?.id}`)
    .replace('/messages/', '/deliveries/');
  const current = groups
    .flatMap(({ links }) => links.map(([, , href]) => href))
    .findLast((href) => here === href || here.startsWith(`${href}/`));

  return (
    <nav aria-label={t('label')} className="grid gap-4">
      {groups.map(({ heading, links }) => (
        <div key={heading ?? ''} className="grid gap-px">
          {heading && <p className="px-2 pb-1 text-xs text-muted">{t(heading)}</p>}
          {links.map(([name, Icon, href]) => (
            <Link
              key={href}
              href={href}
              prefetch={false}
              aria-current={href === current ? 'page' : undefined}
              className={clsx(
                'flex h-8 items-center gap-2.5 rounded-md px-2 font-medium',
                href === current ? 'bg-accent-soft text-accent' : 'hover:bg-sunken [&>svg]:text-muted',
              )}
            >
              <Icon />
              {t(name)}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
