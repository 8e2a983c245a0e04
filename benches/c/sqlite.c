#include "common.h"
#include "sqlite3.h"

static int print_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    static const char script[] = DATA(
        "CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT, kind INT, price REAL);"
        "CREATE TABLE sale(item INT, day INT, amount INT);"
        "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n WHERE i < 1500)"
        "  INSERT INTO item SELECT i, printf('item-%x-%d', i * 2654435761 % 65521, i), i * 7 % 23, i * 37 % 1000 / 8.0 FROM n;"
        "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
        "  INSERT INTO sale SELECT i * i % 1499 + 1, i * 31 % 365, i % 9 + 1 FROM n;"
        "CREATE INDEX by_item ON sale(item, day); CREATE INDEX by_name ON item(name);"
        "SELECT kind, count(*), sum(amount * price) FROM sale JOIN item ON id = item GROUP BY kind ORDER BY 3 DESC LIMIT 5;"
        "SELECT count(*), max(name) FROM item WHERE name LIKE '%a%1_';"
        "SELECT max(total) FROM (SELECT sum(amount) OVER (ORDER BY day, item, amount ROWS 20 PRECEDING) total FROM sale WHERE day < 90);"
        "UPDATE sale SET amount = amount + 1, day = day + 1 WHERE item % 5 = 0; DELETE FROM sale WHERE day % 7 = 3;"
        "SELECT count(DISTINCT item), avg(amount) FROM sale; PRAGMA integrity_check;",

        "CREATE TABLE author(id INTEGER PRIMARY KEY, handle TEXT UNIQUE, city TEXT, karma REAL);"
        "CREATE TABLE post(id INTEGER PRIMARY KEY, author INT, topic INT, posted INT, title TEXT, votes INT);"
        "CREATE INDEX by_author ON post(author);"
        "WITH RECURSIVE k(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM k LIMIT 600)"
        "  INSERT INTO author SELECT n, 'user' || (n * 7919 % 10007), printf('city %02d', n * n % 31), n * 13 % 97 / 4.0 FROM k;"
        "WITH RECURSIVE k(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM k LIMIT 2500)"
        "  INSERT INTO post SELECT NULL, n * 389 % 600 + 1, n % 17, 100000 + n * 53 % 4001, printf('On %x and %d', n * 40503, n % 71), n * n % 43 - 5 FROM k;"
        "CREATE INDEX by_topic ON post(topic, posted);"
        "SELECT city, count(*), avg(votes * karma) FROM post JOIN author a ON a.id = author GROUP BY city HAVING count(*) > 9 ORDER BY 2, 1 LIMIT 4;"
        "SELECT handle FROM author a WHERE EXISTS (SELECT 1 FROM post WHERE author = a.id AND votes > 33) ORDER BY handle DESC LIMIT 3;"
        "SELECT count(*), min(upper(substr(title, 4))) FROM post WHERE title LIKE 'on %f%7' OR topic IN (2, 3, 5);"
        "SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY topic ORDER BY votes) place FROM post WHERE posted < 101500);"
        "BEGIN; UPDATE post SET votes = votes * 2, posted = posted + 9 WHERE topic BETWEEN 4 AND 8; DELETE FROM post WHERE votes < 0; COMMIT;"
        "SELECT count(*) FROM (SELECT DISTINCT author, topic FROM post); PRAGMA quick_check;");
    sqlite3 *database;
    REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
    REQUIRE(sqlite3_exec(database, script, print_row, NULL, NULL) == SQLITE_OK);
    return sqlite3_close(database);
}
