import type { Block, Contract } from './contract';

export function markdownTable(columns: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [columns, columns.map(() => '---'), ...rows].map(line).join('\n');
}

export function markdownOfBlock(block: Block): string {
  switch (block.kind) {
    case 'text':
      return block.text;
    case 'list':
      return block.items.map((item) => `- ${item}`).join('\n');
    case 'table':
      return markdownTable(block.columns, block.rows);
  }
}

export function markdownOf({ title, facts, sections }: Contract): string {
  const parts = [
    `# ${title}`,
    markdownTable(
      facts.map((fact) => fact.label),
      [facts.map((fact) => fact.value)],
    ),
    ...sections.flatMap((section) => [`## ${section.title}`, ...section.blocks.map(markdownOfBlock)]),
  ];
  return `${parts.join('\n\n')}\n`;
}
