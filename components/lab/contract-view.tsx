'use client';

import { useLocale, useTranslations } from 'next-intl';
import { Fragment, type ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { CopyButton } from '@/components/ui/copy';
import { Stat, Stats } from '@/components/ui/facts';
import { Table } from '@/components/ui/table';
import { type Block, contractOf } from '@/policy/contract/contract';
import { markdownOf } from '@/policy/contract/markdown';
import type { Contender } from '@/policy/simulator/compare';

/** A contract's or a warning's text, in which backticks mark code. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) =>
    index % 2 === 0 ? (
      <Fragment key={index}>{part}</Fragment>
    ) : (
      <code key={index} className="rounded-sm bg-sunken px-1 py-px font-mono text-xs">
        {part}
      </code>
    ),
  );
}

function BlockView({ block, label }: { block: Block; label: string }): ReactNode {
  switch (block.kind) {
    case 'text':
      return (
        <p className="max-w-3xl">
          <Prose text={block.text} />
        </p>
      );
    case 'list':
      return (
        <ul className="grid max-w-3xl list-disc grid-cols-1 gap-1.5 pl-5 marker:text-muted">
          {block.items.map((item) => (
            <li key={item}>
              <Prose text={item} />
            </li>
          ))}
        </ul>
      );
    case 'table': {
      const columns = block.columns.map((header, index) => ({
        header,
        cell: (row: string[]) => <Prose text={row[index] ?? ''} />,
      }));
      return (
        <div className="max-w-3xl rounded-md border [&_td]:h-8 [&_td]:wrap-normal [&_td]:whitespace-normal [&_th]:whitespace-normal">
          <Table label={label} columns={columns} rows={block.rows} rowKey={String} />
        </div>
      );
    }
  }
}

export function ContractView({ name, document }: Contender): ReactNode {
  const { facts, sections } = contractOf(name, document, useLocale());
  return (
    <>
      <div className="[&_dd]:text-lg">
        <Stats>
          {facts.map(({ label, value }) => (
            <Stat key={label} label={label}>
              {value}
            </Stat>
          ))}
        </Stats>
      </div>
      {sections.map(({ title, blocks }) => (
        <Card key={title} title={title}>
          <div className="grid grid-cols-1 gap-3 wrap-anywhere [&_th]:wrap-normal">
            {blocks.map((block, index) => (
              <BlockView key={index} block={block} label={title} />
            ))}
          </div>
        </Card>
      ))}
    </>
  );
}

export function CopyContract({ name, document }: Contender): ReactNode {
  const t = useTranslations('lab.contract');
  return <CopyButton text={markdownOf(contractOf(name, document, useLocale()))}>{t('copy')}</CopyButton>;
}
