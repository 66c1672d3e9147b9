CREATE TABLE blocks (
    entity bigint NOT NULL
);
CREATE TABLE collections (
    entity bigint NOT NULL,
    list json NOT NULL,
    "array" json NOT NULL,
    map json NOT NULL,
    "byEntity" json NOT NULL,
    nested json
);
CREATE TABLE ecsctl_components (
    sql_table text NOT NULL COLLATE pg_catalog."C",
    resource boolean NOT NULL,
    definition text NOT NULL COLLATE pg_catalog."C",
    indexes text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE ecsctl_entities (
    entity bigint NOT NULL
);
CREATE TABLE ecsctl_ids (
    entity bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE ecsctl_names (
    entity bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE ecsctl_world (
    version bigint NOT NULL,
    revision bigint NOT NULL,
    ids text NOT NULL COLLATE pg_catalog."C",
    restyled bigint NOT NULL,
    clock text NOT NULL COLLATE pg_catalog."C",
    systems text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE free (
    entity bigint NOT NULL,
    value json
);
CREATE TABLE "hit points ""é""_" (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE integers (
    entity bigint NOT NULL,
    i8 bigint NOT NULL,
    i16 bigint NOT NULL,
    i32 bigint NOT NULL,
    i64 bigint NOT NULL,
    u8 bigint NOT NULL,
    u16 bigint NOT NULL,
    u32 bigint NOT NULL,
    u64 numeric(20,0) NOT NULL
);
CREATE TABLE leader (
    entity bigint NOT NULL,
    value bigint
);
CREATE TABLE scalars (
    entity bigint NOT NULL,
    flag boolean NOT NULL,
    "real" double precision NOT NULL,
    short double precision NOT NULL,
    text text NOT NULL COLLATE pg_catalog."C",
    target bigint,
    mood text NOT NULL COLLATE pg_catalog."C",
    shape json NOT NULL,
    "$handle" json NOT NULL
);
CREATE TABLE score (
    entity bigint NOT NULL,
    points bigint NOT NULL
);
INSERT INTO blocks VALUES (1);
INSERT INTO collections VALUES (1024, '[9007199254740992,"9007199254740993"]', '[true,false]', '{"":"-Infinity","$a":1e+21}', '[["@1","first"],["@2","second"]]', '{"x":3}');
INSERT INTO collections VALUES (4096, '[]', '[false,false]', '[[{"$bytes":"/w=="},5e-324]]', '[]', NULL);
INSERT INTO ecsctl_components VALUES ('blocks', false, '{"name":"blocks","type":"struct"}', '[]');
INSERT INTO ecsctl_components VALUES ('collections', false, '{"name":"collections","type":{"kind":"struct","fields":[{"name":"list","type":{"kind":"list","of":"int"}},{"name":"array","type":{"kind":"array","of":"bool","length":2}},{"name":"map","type":{"kind":"map","key":"string","of":"float"}},{"name":"byEntity","type":{"kind":"map","key":"entity","of":"string"}},{"name":"nested","type":{"kind":"optional","of":{"kind":"struct","fields":[{"name":"x","type":"float32"}]}}}]}}', '[]');
INSERT INTO ecsctl_components VALUES ('free', false, '{"name":"free","type":"any"}', '[]');
INSERT INTO ecsctl_components VALUES ('hit points "é"_', false, '{"name":"hit points \"é\"\n","type":{"kind":"int","min":1,"max":999},"default":10}', '[]');
INSERT INTO ecsctl_components VALUES ('integers', false, '{"name":"integers","type":{"kind":"struct","fields":[{"name":"i8","type":"int8"},{"name":"i16","type":"int16"},{"name":"i32","type":"int32"},{"name":"i64","type":"int"},{"name":"u8","type":"uint8"},{"name":"u16","type":"uint16"},{"name":"u32","type":"uint32"},{"name":"u64","type":"uint64"}]}}', '[]');
INSERT INTO ecsctl_components VALUES ('scalars', false, '{"name":"scalars","type":{"kind":"struct","fields":[{"name":"flag","type":"bool","default":true},{"name":"real","type":"float"},{"name":"short","type":{"kind":"float32","min":0.0}},{"name":"text","type":"string"},{"name":"target","type":"entity"},{"name":"mood","type":{"kind":"enum","fields":[{"name":"calm"},{"name":"very angry"}]}},{"name":"shape","type":{"kind":"enum","fields":[{"name":"point"},{"name":"circle","type":"float"}]}},{"name":"$handle","type":{"kind":"opaque","name":"func()"},"readOnly":true}]}}', '[]');
INSERT INTO ecsctl_components VALUES ('leader', true, '{"name":"leader","type":"entity","default":{"$entity":"@1"}}', '[]');
INSERT INTO ecsctl_components VALUES ('score', true, '{"name":"score","type":{"kind":"struct","fields":[{"name":"points","type":"int"}]}}', '[]');
INSERT INTO ecsctl_entities VALUES (1);
INSERT INTO ecsctl_entities VALUES (2);
INSERT INTO ecsctl_entities VALUES (3);
INSERT INTO ecsctl_entities VALUES (1024);
INSERT INTO ecsctl_entities VALUES (4096);
INSERT INTO ecsctl_names VALUES (1, 'Main Camera');
INSERT INTO ecsctl_names VALUES (7, 'ghost');
INSERT INTO ecsctl_world VALUES (1, 1, 'sequential', 0, '{"tick":120,"after":"physics","dt":0.25,"time":30,"rate":4,"seed":{"$int":"-9223372036854775808"},"draws":3,"nextId":"@5000"}', '[{"name":"physics","reads":["blocks"],"writes":["scalars"],"declared":true,"everyTicks":2,"parallel":true,"timer":{"time":30.25,"tick":121,"draws":9}},{"name":"bonus","disabled":true,"writes":["score"],"every":"1.5s","always":true,"timer":{"time":28.5,"tick":114},"source":"system bonus every 1.5s always {\n  set score.points += step\n}","variables":{"step":2}}]');
INSERT INTO free VALUES (2, NULL);
INSERT INTO free VALUES (4096, '[true,1,1.0,"NaN",{"$float":"NaN"},{"$int":"18446744073709551615"},{"$entity":"@1"},{"$opaque":"chan int"},{"z":null,"a":[]},{"$map":[["$int","1"],[2,3]]}]');
INSERT INTO "hit points ""é""_" VALUES (1, -5);
INSERT INTO integers VALUES (1024, -128, -32768, -2147483648, -9223372036854775808, 255, 65535, 4294967295, 18446744073709551615);
INSERT INTO leader VALUES (0, NULL);
INSERT INTO scalars VALUES (1, true, 'NaN', 0.1, 'tab	<é>', 7, 'very angry', '{"circle":1.5}', '"func()"');
INSERT INTO scalars VALUES (2, false, '-0', 'Infinity', '�"\xff\xfe"', -9223372036854775799, 'unlisted', '"point"', '"func()"');
INSERT INTO score VALUES (0, 7);
ALTER TABLE ONLY ecsctl_components
    ADD CONSTRAINT ecsctl_components_pkey PRIMARY KEY (sql_table);
ALTER TABLE ONLY blocks
    ADD CONSTRAINT ecsctl_key_blocks PRIMARY KEY (entity);
ALTER TABLE ONLY collections
    ADD CONSTRAINT ecsctl_key_collections PRIMARY KEY (entity);
ALTER TABLE ONLY ecsctl_entities
    ADD CONSTRAINT ecsctl_key_ecsctl_entities PRIMARY KEY (entity);
ALTER TABLE ONLY ecsctl_ids
    ADD CONSTRAINT ecsctl_key_ecsctl_ids PRIMARY KEY (entity);
ALTER TABLE ONLY ecsctl_names
    ADD CONSTRAINT ecsctl_key_ecsctl_names PRIMARY KEY (entity);
ALTER TABLE ONLY free
    ADD CONSTRAINT ecsctl_key_free PRIMARY KEY (entity);
ALTER TABLE ONLY "hit points ""é""_"
    ADD CONSTRAINT "ecsctl_key_hit points ""é""_" PRIMARY KEY (entity);
ALTER TABLE ONLY integers
    ADD CONSTRAINT ecsctl_key_integers PRIMARY KEY (entity);
ALTER TABLE ONLY leader
    ADD CONSTRAINT ecsctl_key_leader PRIMARY KEY (entity);
ALTER TABLE ONLY scalars
    ADD CONSTRAINT ecsctl_key_scalars PRIMARY KEY (entity);
ALTER TABLE ONLY score
    ADD CONSTRAINT ecsctl_key_score PRIMARY KEY (entity);
CREATE INDEX ecsctl_names_by_name ON ecsctl_names USING hash (name);
