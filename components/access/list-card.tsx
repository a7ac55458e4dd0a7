'use client';

import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Loaded, LoadMore } from '@/components/ui/states';
import { type Column, Table } from '@/components/ui/table';

interface ListCardProps<Row> {
  label: string;
  titled?: boolean;
  description?: string;
  actions?: ReactNode;
  list: UseInfiniteQueryResult<{ rows: Row[] }>;
  /** A column that is `false` is left out. */
  columns: (Column<Row> | false)[];
  empty?: ReactNode;
}

export function ListCard<Row extends { id: string }>({
  label,
  titled,
  list,
  columns,
  empty,
  ...card
}: ListCardProps<Row>): ReactNode {
  return (
    <Card flush title={titled && label} {...card}>
      <Loaded query={list}>
        {({ rows }) =>
          rows.length === 0 ? (
            empty
          ) : (
            <Table
              label={label}
              columns={columns.filter((column) => column !== false)}
              rows={rows}
              rowKey={({ id }) => id}
            />
          )
        }
      </Loaded>
      <LoadMore query={list} />
    </Card>
  );
}
