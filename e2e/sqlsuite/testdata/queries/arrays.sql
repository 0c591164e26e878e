-- arrays-items
SELECT e, a[1] AS x1, a[3] AS x2, a[e] AS x3, a[e - 3] AS x4, CARDINALITY(a) AS x5, ELEMENT(ARRAY[e]) AS x6, ELEMENT(ARRAY_REMOVE(ARRAY[e], 3)) AS x7,
  ARRAY[b, a][2][1] AS x8
FROM (VALUES (ARRAY[3, 1, NULL, 1, 3, NULL, 2, 2], ARRAY[1, NULL, 5, 5, 2], 3), (ARRAY[3, NULL, 1], ARRAY[3], CAST(NULL AS INT)), (ARRAY[1, NULL], CAST(NULL AS ARRAY<INT>), 2), (CAST(NULL AS ARRAY<INT>), ARRAY[1], 1)) AS t (a, b, e);
-- arrays-searching
SELECT e, ARRAY_CONTAINS(a, e) AS x1, ARRAY_CONTAINS(b, e) AS x2, ARRAY_POSITION(a, e) AS x3, ARRAY_POSITION(a, 1) AS x4, ARRAY_MAX(a) AS x5,
  ARRAY_MIN(a) AS x6, ARRAY_MIN(ARRAY[e]) AS x7, a = b AS x8, a = a AS x9, a <> ARRAY[1, NULL] AS x10
FROM (VALUES (ARRAY[3, 1, NULL, 1, 3, NULL, 2, 2], ARRAY[1, NULL, 5, 5, 2], 3), (ARRAY[3, NULL, 1], ARRAY[3], CAST(NULL AS INT)), (ARRAY[1, NULL], CAST(NULL AS ARRAY<INT>), 2), (CAST(NULL AS ARRAY<INT>), ARRAY[1], 1)) AS t (a, b, e);
-- arrays-adding-and-removing
SELECT e, ARRAY_APPEND(a, e) AS x1, ARRAY_PREPEND(a, e) AS x2, ARRAY_REMOVE(a, e) AS x3, ARRAY_CONCAT(a, b) AS x4, ARRAY_CONCAT(b, ARRAY[e], b) AS x5,
  ARRAY_REVERSE(a) AS x6
FROM (VALUES (ARRAY[3, 1, NULL, 1, 3, NULL, 2, 2], ARRAY[1, NULL, 5, 5, 2], 3), (ARRAY[3, NULL, 1], ARRAY[3], CAST(NULL AS INT)), (ARRAY[1, NULL], CAST(NULL AS ARRAY<INT>), 2), (CAST(NULL AS ARRAY<INT>), ARRAY[1], 1)) AS t (a, b, e);
-- arrays-as-sets
SELECT e, ARRAY_DISTINCT(a) AS x1, ARRAY_UNION(a, b) AS x2, ARRAY_EXCEPT(a, b) AS x3, ARRAY_EXCEPT(b, a) AS x4, ARRAY_INTERSECT(a, b) AS x5,
  ARRAY_INTERSECT(b, a) AS x6
FROM (VALUES (ARRAY[3, 1, NULL, 1, 3, NULL, 2, 2], ARRAY[1, NULL, 5, 5, 2], 3), (ARRAY[3, NULL, 1], ARRAY[3], CAST(NULL AS INT)), (ARRAY[1, NULL], CAST(NULL AS ARRAY<INT>), 2), (CAST(NULL AS ARRAY<INT>), ARRAY[1], 1)) AS t (a, b, e);
-- arrays-sorting
SELECT e, ARRAY_SORT(a) AS x1, ARRAY_SORT(a, FALSE) AS x2, ARRAY_SORT(a, TRUE, FALSE) AS x3, ARRAY_SORT(a, FALSE, TRUE) AS x4,
  ARRAY_SORT(a, e > 2) AS x5, ARRAY_SORT(CAST(a AS ARRAY<STRING>)) AS x6
FROM (VALUES (ARRAY[3, 1, NULL, 1, 3, NULL, 2, 2], ARRAY[1, NULL, 5, 5, 2], 3), (ARRAY[3, NULL, 1], ARRAY[3], CAST(NULL AS INT)), (ARRAY[1, NULL], CAST(NULL AS ARRAY<INT>), 2), (CAST(NULL AS ARRAY<INT>), ARRAY[1], 1)) AS t (a, b, e);
-- arrays-slicing
SELECT e, ARRAY_SLICE(a, 0, 2) AS x1, ARRAY_SLICE(a, -2) AS x2, ARRAY_SLICE(a, 2, 0) AS x3, ARRAY_SLICE(a, -9, -2) AS x4, ARRAY_SLICE(a, 1, -9) AS x5,
  ARRAY_SLICE(a, 0, 0) AS x6, ARRAY_SLICE(a, 9) AS x7, ARRAY_SLICE(a, e, 99) AS x8, ARRAY_SLICE(a, 3, 2) AS x9
FROM (VALUES (ARRAY[3, 1, NULL, 1, 3, NULL, 2, 2], ARRAY[1, NULL, 5, 5, 2], 3), (ARRAY[3, NULL, 1], ARRAY[3], CAST(NULL AS INT)), (ARRAY[1, NULL], CAST(NULL AS ARRAY<INT>), 2), (CAST(NULL AS ARRAY<INT>), ARRAY[1], 1)) AS t (a, b, e);
-- arrays-of-text
SELECT id, ARRAY_JOIN(ARRAY[s, t], '/') AS x1, ARRAY_JOIN(ARRAY[s, t, s], '', '?') AS x2, ARRAY_JOIN(ARRAY['a', 'bc'], s) AS x3,
  ARRAY_MAX(ARRAY[s, t]) AS x4, ARRAY_SORT(ARRAY[s, t, 'é']) AS x5, ARRAY_CONTAINS(ARRAY[s, t], 'Hello World') AS x6, ARRAY_DISTINCT(ARRAY[s, t]) AS x7
FROM things WHERE id < 16;
-- arrays-of-rows
SELECT ms, CARDINALITY(items) AS x1, items[CARDINALITY(items)].n AS x2, ARRAY_REVERSE(items) AS x3, ARRAY_SLICE(items, 2) AS x4,
  ARRAY_DISTINCT(ARRAY_CONCAT(items, items)) AS x5, ARRAY_JOIN(ARRAY_SORT(tags), ',') AS x6, ARRAY_POSITION(tags, 'sale') AS x7,
  CARDINALITY(attrs) AS x8, ARRAY_SORT(MAP_KEYS(attrs)) AS x9, ARRAY_SORT(MAP_VALUES(attrs)) AS x10
FROM clicks WHERE action = 'buy' AND MOD(ms, 5) = 0;
-- arrays-maps
SELECT k, MAP[k, 1, 'a', 2, 'b', 3] AS x1, MAP['a', v, 'b', 0][k] AS x2, MAP[1, k, 2, 'x'][v] AS x3, MAP_FROM_ARRAYS(ARRAY['a', k], ARRAY[1, v]) AS x4,
  MAP_UNION(MAP['a', 1, 'b', 1], MAP[k, v]) AS x5, MAP_KEYS(MAP[k, v]) AS x6, MAP_VALUES(MAP[k, v]) AS x7, MAP_ENTRIES(MAP[k, v]) AS x8,
  CARDINALITY(MAP[k, 1, 'z', 2]) AS x9, MAP[k, v] = MAP['a', 1] AS x10, MAP['a', 1, 'b', 2.5][k] AS x11
FROM (VALUES ('a', 1), ('c', 2), ('b', CAST(NULL AS INT))) AS t (k, v);
