version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: sql
    gen:
      go:
        package: store
        out: internal/store
        sql_package: pgx/v5
        omit_unused_structs: true
        overrides:
          - { db_type: uuid, go_type: github.com/google/uuid.UUID }
          - { db_type: pg_catalog.interval, go_type: time.Duration }
          - { db_type: timestamptz, go_type: time.Time }
          - { db_type: pg_catalog.timestamptz, go_type: time.Time }
