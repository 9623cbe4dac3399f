-- Further source tables, in proportion to lineitem's rows. Each has the key `id`, counting from 1.
--   psql -d src -v rows=3000000 -f shapes.sql
SELECT setseed(0.5) \g /dev/null
CREATE TABLE sample AS SELECT * FROM lineitem WHERE id <= :rows / 5;
CREATE VIEW view AS SELECT * FROM lineitem WHERE id <= :rows / 3;

CREATE TABLE parts (LIKE lineitem) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE parts_%s PARTITION OF parts FOR VALUES FROM (%s) TO (%s)', n, n * :rows / 72 + 1, (n + 1) * :rows / 72 + 1)
FROM generate_series(0, 23) n \gexec
INSERT INTO parts SELECT * FROM lineitem WHERE id <= :rows / 3;

CREATE FUNCTION pg_temp.noise(bytes int) RETURNS bytea LANGUAGE sql AS
  $$ SELECT string_agg(sha512(float8send(random())), '') FROM generate_series(1, bytes / 64) $$;
CREATE TABLE wide AS SELECT id, repeat(md5(id::text), 20) AS a, repeat(l_comment, 10) AS b, repeat(l_shipinstruct, 30) AS c
FROM lineitem WHERE id <= :rows / 20;
CREATE TABLE prose AS SELECT id, encode(pg_temp.noise(48 * 1024), 'base64') AS body FROM generate_series(1, :rows / 1000) id;
CREATE TABLE blobs AS SELECT id, pg_temp.noise(1024 * 1024) AS body FROM generate_series(1, :rows / 15000) id;

SELECT format('CREATE TABLE columns AS SELECT id, %s FROM generate_series(1, %s) id', string_agg(
  format((ARRAY['id + %s', '(id * %s / 100.0)::numeric(12,2)', '(id %% %s)::text'])[1 + n % 3], n) || ' AS c' || n, ', '), :rows / 50)
FROM generate_series(1, 299) n \gexec
SELECT format('CREATE TABLE nulls AS SELECT id, %s FROM generate_series(1, %s) id', string_agg(
  format('CASE id %% 50 WHEN %s THEN id::text END AS c%1$s', n), ', '), :rows / 3)
FROM generate_series(1, 49) n \gexec

SELECT format('ALTER TABLE %I ADD PRIMARY KEY (id)', name), format('VACUUM (FREEZE, ANALYZE) %I', name)
FROM unnest('{sample,parts,wide,prose,blobs,columns,nulls}'::text[]) name \gexec

CREATE SCHEMA many;
SELECT format('CREATE TABLE many.t%s (LIKE lineitem INCLUDING INDEXES); INSERT INTO many.t%1$s SELECT * FROM tiny WHERE id <= 100', n)
FROM generate_series(1, 1000) n \gexec
