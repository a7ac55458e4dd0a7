'use client';

import clsx from 'clsx';
import { Tags } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EventTypeOut } from '@/api/schemas/event-type';
import { useUrlState } from '@/components/data/use-url-state';
import { useWholeList } from '@/components/data/use-whole-list';
import { Card } from '@/components/ui/card';
import { SearchBox } from '@/components/ui/search-box';
import { Empty, Loaded, NoMatch } from '@/components/ui/states';
import { EventTypeCard, EventTypeStatus } from './event-type-card';

interface CatalogProps {
  /** What to say, and to offer, while it has no types. */
  empty: { hint: string; action?: ReactNode };
  /** The operator's buttons. With them, archived types are listed too. */
  actionsFor?: (type: EventTypeOut) => ReactNode;
}

interface ListProps {
  types: EventTypeOut[];
  chosen: string;
  onChoose: (name: string) => void;
}

function TypeList({ types, chosen, onChoose }: ListProps): ReactNode {
  const t = useTranslations('catalog');
  const groups = [...new Set(types.map(({ groupName }) => groupName || ''))].sort();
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
export function Catalog({ empty, actionsFor }: CatalogProps): ReactNode {
  const t = useTranslations('catalog');
  const [state, setState] = useUrlState({ q: '', type: '' });
  const query = useWholeList<EventTypeOut>('/event-type', {
    with_content: true,
    include_archived: Boolean(actionsFor),
  });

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

  const found = query.data.filter(({ name, description, groupName }) =>
    [name, description, groupName].some((text) => text?.toLowerCase().includes(state.q.toLowerCase())),
  );
  const chosen = found.find(({ name }) => name === state.type) ?? found.find(({ archived }) => !archived) ?? found[0];
  return (
    <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[18rem_minmax(0,1fr)]">
      <Card flush>
        <div className="border-b p-2 last:border-b-0">
          <SearchBox label={t('search')} value={state.q} onSearch={(q) => setState({ q })} />
        </div>
        {chosen && <TypeList types={found} chosen={chosen.name} onChoose={(type) => setState({ type })} />}
      </Card>
      {chosen ? (
        <EventTypeCard key={chosen.name} type={chosen} actions={actionsFor?.(chosen)} />
      ) : (
        <Card flush>
          <NoMatch onClear={() => setState({ q: '' })} />
        </Card>
      )}
    </div>
  );
}
