'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import clsx from 'clsx';
import { Tags } from 'lucide-react';
import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useWholeList } from '@/components/data/read';
import { Card } from '@/components/ui/card';
import { SearchBox } from '@/components/ui/search-box';
import { Empty, Loaded, NoMatch } from '@/components/ui/states';
import { holdsTyped } from '@/policy/fold';
import { type CardSlots, EventTypeCard, EventTypeStatus, type ShownType } from './event-type-card';
import { useCatalogState } from './use-catalog-state';

interface CatalogProps extends CardSlots {
  /** What to say, and to offer, while it has no types. */
  empty: { hint: string; action?: ReactNode };
  withArchived?: boolean;
  /** Reads it as anyone may. */
  isPublic?: boolean;
}

interface ListProps {
  types: ShownType[];
  chosen: string;
  onChoose: (name: string) => void;
}

function TypeList({ types, chosen, onChoose }: ListProps): ReactNode {
  const t = useTranslations('catalog');
  const groups = [...new Set(types.map(({ groupName }) => groupName || ''))];
  return (
    <nav aria-label={t('types')} className="max-h-64 overflow-y-auto p-1.5 lg:max-h-[70vh]">
      {groups.map((group) => (
        <div key={group}>
          {group && <p className="truncate px-2.5 pt-2.5 pb-1 text-xs font-medium text-muted">{group}</p>}
          {types
            .filter(({ groupName }) => (groupName || '') === group)
            .map((type) => (
              <button
                key={type.name}
                type="button"
                title={type.name}
                aria-current={type.name === chosen}
                onClick={() => onChoose(type.name)}
                className={clsx(
                  'flex h-8 w-full items-center justify-between gap-2 rounded-md px-2.5 -outline-offset-2',
                  type.name === chosen ? 'bg-accent-soft text-accent' : 'hover:bg-sunken',
                )}
              >
                <span className="truncate font-mono text-xs">{type.name}</span>
                <EventTypeStatus type={type} />
              </button>
            ))}
        </div>
      ))}
    </nav>
  );
}

/** The event types beside the chosen one's description, fields and examples. */
export function Catalog({ empty, withArchived = false, isPublic = false, ...slots }: CatalogProps): ReactNode {
  const t = useTranslations('catalog');
  const { compare } = new Intl.Collator(useLocale(), { numeric: true });
  const [state, setState] = useCatalogState();
  // A type that someone adds must not take the place of the one that is being read or edited.
  const [shown, setShown] = useState<string>();
  const own = useWholeList('/event-type', {
    query: { include_archived: withArchived },
    live: true,
    enabled: !isPublic,
  });
  const anyones = useWholeList('/catalog/event-type', { enabled: isPublic });
  const query: UseQueryResult<ShownType[]> = isPublic ? anyones : own;

  if (!query.data?.length) {
    return (
      <Card flush>
        <Loaded query={query}>
          {() => (
            <Empty icon={Tags} title={t('empty')} action={empty.action}>
              {empty.hint}
            </Empty>
          )}
        </Loaded>
      </Card>
    );
  }

  const found = query.data
    .filter(({ name, description, groupName }) => holdsTyped(state.q, name, description, groupName))
    .sort((a, b) => compare(a.groupName ?? '', b.groupName ?? '') || compare(a.name, b.name));
  const named = (wanted?: string): ShownType | undefined => found.find(({ name }) => name === wanted);
  const chosen = named(state.type) ?? named(shown) ?? found.find(({ archived }) => !archived) ?? found[0];
  if (chosen?.name !== shown) setShown(chosen?.name);
  return (
    <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[18rem_minmax(0,1fr)]">
      <Card flush>
        <div className="border-b p-2 last:border-b-0">
          <SearchBox label={t('search')} value={state.q} onSearch={(q) => void setState({ q })} />
        </div>
        {chosen && <TypeList types={found} chosen={chosen.name} onChoose={(type) => void setState({ type })} />}
      </Card>
      {chosen ? (
        <EventTypeCard key={chosen.name} name={chosen.name} isPublic={isPublic} {...slots} />
      ) : (
        <Card flush>
          <NoMatch onClear={() => void setState({ q: '' })} />
        </Card>
      )}
    </div>
  );
}
