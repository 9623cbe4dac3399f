-- A ferry line. Ports and staff refer to each other, and staff to itself.
CREATE TABLE ports (
  code CHAR(3) CHARACTER SET ascii PRIMARY KEY,
  name VARCHAR(60) CHARACTER SET latin1 NOT NULL UNIQUE,
  latitude DECIMAL(8,6) NOT NULL,
  depth FLOAT,
  master SMALLINT UNSIGNED
);
CREATE TABLE staff (
  id SMALLINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  `Full Name` VARCHAR(80) NOT NULL,
  home CHAR(3) CHARACTER SET ascii NOT NULL,
  boss SMALLINT UNSIGNED,
  active TINYINT(1) NOT NULL DEFAULT 1,
  born DATE,
  portrait MEDIUMBLOB,
  FOREIGN KEY (home) REFERENCES ports (code),
  FOREIGN KEY (boss) REFERENCES staff (id)
);
ALTER TABLE ports ADD FOREIGN KEY (master) REFERENCES staff (id);
CREATE TABLE ships (
  id TINYINT UNSIGNED PRIMARY KEY,
  name TINYTEXT NOT NULL,
  built YEAR,
  class ENUM('ro-ro', 'fast cat', 'it''s small') NOT NULL,
  offers SET('bar', 'cabins', 'kennel'),
  decks BIT(12),
  afloat BIT(1),
  transponder BINARY(4),
  tonnage DOUBLE,
  specification JSON
);
CREATE TABLE routes (
  origin CHAR(3) CHARACTER SET ascii,
  destination CHAR(3) CHARACTER SET ascii,
  crossing TIME(3),
  miles MEDIUMINT,
  PRIMARY KEY (origin, destination),
  FOREIGN KEY (origin) REFERENCES ports (code),
  FOREIGN KEY (destination) REFERENCES ports (code)
);
CREATE TABLE sailings (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  ship TINYINT UNSIGNED NOT NULL,
  origin CHAR(3) CHARACTER SET ascii NOT NULL,
  destination CHAR(3) CHARACTER SET ascii NOT NULL,
  departs DATETIME(6) NOT NULL,
  changed TIMESTAMP(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  FOREIGN KEY (ship) REFERENCES ships (id) ON DELETE CASCADE,
  FOREIGN KEY (origin, destination) REFERENCES routes (origin, destination)
);
CREATE TABLE passengers (
  email VARCHAR(255) COLLATE utf8mb4_bin PRIMARY KEY,
  notes TEXT,
  token VARBINARY(16),
  points BIGINT
);
CREATE TABLE tickets (
  number BIGINT UNSIGNED PRIMARY KEY,
  sailing INT UNSIGNED NOT NULL,
  passenger VARCHAR(255) COLLATE utf8mb4_bin,
  fare DECIMAL(7,2) NOT NULL,
  doubled DECIMAL(8,2) AS (fare * 2) STORED,
  share DECIMAL(65,30),
  FOREIGN KEY (sailing) REFERENCES sailings (id),
  FOREIGN KEY (passenger) REFERENCES passengers (email) ON DELETE SET NULL
);
CREATE TABLE `log book` (`when` DATETIME, `order` TINYINT, entry LONGTEXT);
CREATE TABLE wrecks (id INT PRIMARY KEY);

CREATE VIEW takings AS SELECT sailing, COUNT(*) AS tickets, SUM(fare) AS fares FROM tickets GROUP BY sailing;
CREATE VIEW timetable AS
  SELECT s.id, CONCAT(s.origin, '-', s.destination) AS route, p.name, s.departs FROM sailings s JOIN ports p ON p.code = s.origin;

INSERT INTO ports VALUES ('AES', 'Ålesund €', 62.472229, 16777217, NULL), ('USH', 'Ushuaia', -54.801912, 0.1, NULL), ('X', '', 0, NULL, NULL);
INSERT INTO staff VALUES (1, 'Captain 🚢', 'AES', NULL, 1, '1000-01-01', x'00FF5C0A09'), (65535, ' Mate ', 'USH', 1, -7, '9999-12-31', ''),
  (2, 'NULL', 'X', 65535, 0, NULL, NULL);
UPDATE ports SET master = 65535 WHERE code = 'AES';
INSERT INTO ships VALUES
  (255, 'Tab\tand\\slash', 2155, 'it''s small', 'bar,kennel', b'100000000001', 1, x'0100', 1.7976931348623157e308, '{"a": [1, 2.5, null], "é": "x"}'),
  (0, '', 1901, 'ro-ro', '', 0, 0, x'FFFFFFFF', 5e-324, 'null'),
  (1, '\\N', NULL, 'fast cat', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO routes VALUES ('AES', 'USH', '838:59:59', 8388607), ('USH', 'AES', '-00:00:00.001', -8388608), ('X', 'X', NULL, NULL);
INSERT INTO sailings VALUES (1, 0, 'AES', 'USH', '2027-03-28 02:30:00.000001', '1970-01-02 00:00:00.001'),
  (4294967295, 255, 'USH', 'AES', '9999-12-31 23:59:59.999999', '2038-01-18 00:00:00'), (3, 1, 'X', 'X', '1582-10-10', NULL);
INSERT INTO passengers VALUES ('a@example.com', 'two\r\nlines', x'00', -9223372036854775808), ('A@example.com', '"quoted", ''too''', NULL, 9223372036854775807);
INSERT INTO tickets (number, sailing, passenger, fare, share) VALUES
  (18446744073709551615, 1, 'a@example.com', 99999.99, -99999999999999999999999999999999999.999999999999999999999999999999),
  (0, 1, 'A@example.com', 0.10, 0.000000000000000000000000000001), (1, 4294967295, NULL, 0, NULL);
INSERT INTO `log book` VALUES ('2027-01-02 03:04:05', -128, REPEAT('fog ', 20000)), (NULL, NULL, NULL), (NULL, NULL, NULL);
