import Database from 'libsql';

/** A database as statements that make it again, one row to a line. Triggers are left out. */
export function dump(file: string): string {
  const database = new Database(file);
  const column = (query: string): string[] => (database.prepare(query).raw().all() as string[][]).flat();
  const own = "FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'";
  const insertsInto = (table: string): string[] => {
    const values = column(`SELECT 'quote(' || name || ')' FROM pragma_table_info('${table}')`).join(" || ', ' || ");
    return column(`SELECT 'INSERT INTO ${table} VALUES (' || ${values} || ')' FROM ${table}`);
  };
  const statements = [
    `PRAGMA user_version = ${column('PRAGMA user_version')}`,
    ...column(`SELECT sql ${own} AND type != 'trigger'`),
    ...column(`SELECT name ${own} AND type = 'table'`).flatMap(insertsInto),
  ];
  database.close();
  return statements.map((statement) => `${statement};\n`).join('');
}

export function execute(file: string, sql: string): void {
  const database = new Database(file, { timeout: 60_000 });
  database.exec(`BEGIN IMMEDIATE; ${sql}; COMMIT`);
  database.close();
}
