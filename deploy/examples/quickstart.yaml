# Loads a small shop from an H2 database in memory into the SQLite file quickstart.db, in the current folder:
#
#   ./longshore run -f deploy/examples/quickstart.yaml
apiVersion: longshore.dev/v1
kind: LoadJob
metadata:
  name: quickstart
spec:
  source:
    url: jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1;DATABASE_TO_UPPER=FALSE
    properties:
      # H2 runs this when it is connected to. A real source has its tables already, and needs only a url and a secretRef.
      INIT: |
        create table if not exists customers (
          id int primary key, name varchar(40) not null, country char(2) not null, joined date not null
        ) as select n, 'Customer ' || n, array['BR', 'DE', 'IN', 'JP', 'US'][mod(n, 5) + 1],
          dateadd(day, n, date '2024-01-01') from system_range(1, 200) r(n);

        create table if not exists products (
          id int primary key, name varchar(40) not null, price_cents int not null, in_stock boolean not null
        ) as select n, 'Product ' || n, 199 + n * 150, mod(n, 7) > 0 from system_range(1, 50) r(n);

        create table if not exists orders (
          id bigint primary key, customer_id int not null, placed_at timestamp not null, note varchar(100)
        ) as select n, mod(n * 7, 200) + 1, dateadd(minute, n * 37, timestamp '2026-01-01 08:00:00'),
          case when mod(n, 10) = 0 then 'Gift wrap, please' end from system_range(1, 1000) r(n);

        create table if not exists order_items (
          order_id bigint, line int, product_id int not null, quantity int not null, primary key (order_id, line)
        ) as select (n + 2) / 3, mod(n, 3) + 1, mod(n * 11, 50) + 1, mod(n, 4) + 1 from system_range(1, 3000) r(n)
  target:
    url: jdbc:sqlite:quickstart.db
    mode: Replace # so that it can be run again; the default, Create, refuses a table that holds rows
