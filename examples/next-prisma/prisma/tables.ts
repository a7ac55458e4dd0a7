import pg from 'pg';

// Plain SQL keeps the example free of Prisma's schema engine. Your own project would use `prisma migrate`.
const TABLES = `
  set search_path = public;
  create table if not exists "Seller" (id text primary key, name text not null);
  create table if not exists "Product" (
    id text primary key, "sellerId" text not null references "Seller", name text not null, stock int not null);
  create table if not exists "Order" (
    id serial primary key, "productId" text not null references "Product", quantity int not null);

  insert into "Seller" values ('lale', 'Lale Kahve'), ('defne', 'Defne Sabun') on conflict do nothing;
  insert into "Product" values
    ('coffee', 'lale', 'Turkish coffee, 250 g', 20), ('pot', 'lale', 'Copper pot', 2), ('soap', 'defne', 'Laurel soap', 12)
  on conflict do nothing`;

export async function createTables(databaseUrl: string | undefined): Promise<void> {
  if (!databaseUrl) throw new Error('DATABASE_URL is not set.');
  const client = new pg.Client(databaseUrl);
  await client.connect();
  await client.query(TABLES).finally(() => client.end());
}
