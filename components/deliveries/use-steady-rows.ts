'use client';

import { type ComponentProps, useEffect, useState } from 'react';

/** Keeps a row where it is on screen while what is above it grows or shrinks, until the returned function is called. */
function holdInPlace(row: HTMLElement, table: HTMLElement): () => void {
  let [top, scrolled] = [row.getBoundingClientRect().top, scrollY];
  let frame = requestAnimationFrame(function check() {
    const moved = (): number => row.getBoundingClientRect().top - top;
    if (row.isConnected && scrollY === scrolled && Math.abs(moved()) >= 1) {
      // At either end of the page, room around the table stands in for scrolling.
      if (moved() > 0) table.style.paddingBottom = `${(parseFloat(table.style.paddingBottom) || 0) + moved()}px`;
      scrollBy({ top: moved(), behavior: 'instant' });
      if (moved() <= -1) table.style.paddingTop = `${(parseFloat(table.style.paddingTop) || 0) - moved()}px`;
    }
    [top, scrolled] = [row.getBoundingClientRect().top, scrollY];
    frame = requestAnimationFrame(check);
  });
  return () => cancelAnimationFrame(frame);
}

interface SteadyRows<Row> {
  rows: Row[];
  /** The row no longer passes the filter, and only keeps its place. */
  hasLeft: (row: Row) => boolean;
  /** For the element around the table. */
  handlers: Pick<ComponentProps<'div'>, 'onPointerMove' | 'onPointerLeave'>;
}

/** While the pointer is over a table, no row comes, goes or moves, so a click lands on the row that it was aimed at. */
export function useSteadyRows<Row extends { id: string }>(rows: Row[], edition: string): SteadyRows<Row> {
  const [held, setHeld] = useState<{ rows: Row[]; edition: string; row: HTMLElement; table: HTMLElement } | null>(null);
  if (held && held.edition !== edition) setHeld(null);
  useEffect(() => (held ? holdInPlace(held.row, held.table) : undefined), [held]);

  const current = new Map(rows.map((row) => [row.id, row]));
  const last = held?.rows.at(-1)?.id ?? '';
  const shown = held
    ? [...held.rows.map((row) => current.get(row.id) ?? row), ...rows.filter(({ id }) => id < last)]
    : rows;
  return {
    rows: shown,
    hasLeft: ({ id }) => !current.has(id),
    handlers: {
      onPointerMove({ target, currentTarget: table, pointerType }) {
        const row = (target as Element).closest('tr');
        if (row && row !== held?.row && pointerType !== 'touch') setHeld({ rows: shown, edition, row, table });
      },
      onPointerLeave({ currentTarget: table }) {
        table.removeAttribute('style');
        setHeld(null);
      },
    },
  };
}
