import { createTables } from './tables';

await createTables(process.env.DATABASE_URL);
console.log('The shop has its tables, two sellers and their products.');
