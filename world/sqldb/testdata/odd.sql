CREATE TABLE "Health" (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE _ecsctl (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE _ecsctl_world (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE _pg_class (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE _sqlite_master (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE "a""; DROP TABLE ecsctl_world; --" (
    entity bigint NOT NULL,
    value bigint NOT NULL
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
CREATE TABLE edge (
    entity bigint NOT NULL,
    f double precision NOT NULL,
    u numeric(20,0) NOT NULL,
    s text NOT NULL COLLATE pg_catalog."C",
    maybe double precision
);
CREATE TABLE excluded (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE fields (
    entity bigint NOT NULL,
    entity_2 bigint NOT NULL,
    "Entity_3" bigint NOT NULL,
    xmin_2 bigint NOT NULL,
    rowid bigint NOT NULL,
    oid bigint NOT NULL,
    "a.b" bigint NOT NULL,
    "it's ?" bigint NOT NULL,
    nul_ bigint NOT NULL,
    "éééééééééééééééééééééé" bigint NOT NULL,
    "éééééééééééééééééééééé_2" bigint NOT NULL,
    "a.b_2" bigint NOT NULL
);
CREATE TABLE health_2 (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE hollow (
    entity bigint NOT NULL
);
CREATE TABLE nul_ (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE "select" (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE target (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE "what? $1" (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE "éééééééééééééééééééééé" (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE "éééééééééééééééééééééé_2" (
    entity bigint NOT NULL,
    value bigint NOT NULL
);
INSERT INTO "Health" VALUES (1, 0);
INSERT INTO _ecsctl VALUES (1, 4);
INSERT INTO _ecsctl_world VALUES (1, 3);
INSERT INTO _pg_class VALUES (1, 6);
INSERT INTO _sqlite_master VALUES (1, 5);
INSERT INTO "a""; DROP TABLE ecsctl_world; --" VALUES (1, 2);
INSERT INTO ecsctl_components VALUES ('Health', false, '{"name":"Health","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('a"; DROP TABLE ecsctl_world; --', false, '{"name":"a\"; DROP TABLE ecsctl_world; --","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('_ecsctl', false, '{"name":"ecsctl","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('_ecsctl_world', false, '{"name":"ecsctl_world","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('edge', false, '{"name":"edge","type":{"kind":"struct","fields":[{"name":"f","type":"float"},{"name":"u","type":"uint64"},{"name":"s","type":"string"},{"name":"maybe","type":{"kind":"optional","of":"float"}}]}}', '[]');
INSERT INTO ecsctl_components VALUES ('excluded', false, '{"name":"excluded","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('fields', false, '{"name":"fields","type":{"kind":"struct","fields":[{"name":"entity","type":"int"},{"name":"Entity","type":"int"},{"name":"xmin","type":"int"},{"name":"rowid","type":"int"},{"name":"oid","type":"int"},{"name":"a.b","type":"int"},{"name":"it''s ?","type":"int"},{"name":"nul\u0000","type":"int"},{"name":"éééééééééééééééééééééééééééééééééééééééé1","type":"int"},{"name":"éééééééééééééééééééééééééééééééééééééééé2","type":"int"},{"name":"a","type":{"kind":"struct","fields":[{"name":"b","type":"int"},{"name":"none","type":"struct"}]}}]}}', '[]');
INSERT INTO ecsctl_components VALUES ('health_2', false, '{"name":"health","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('hollow', false, '{"name":"hollow","type":{"kind":"struct","fields":[{"name":"inner","type":"struct"}]}}', '[]');
INSERT INTO ecsctl_components VALUES ('nul_', false, '{"name":"nul\u0000","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('_pg_class', false, '{"name":"pg_class","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('select', false, '{"name":"select","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('_sqlite_master', false, '{"name":"sqlite_master","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('target', false, '{"name":"target","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('what? $1', false, '{"name":"what? $1","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('éééééééééééééééééééééé', false, '{"name":"éééééééééééééééééééééééééééééééééééééééé1","type":"int"}', '[]');
INSERT INTO ecsctl_components VALUES ('éééééééééééééééééééééé_2', false, '{"name":"éééééééééééééééééééééééééééééééééééééééé2","type":"int"}', '[]');
INSERT INTO ecsctl_entities VALUES (1);
INSERT INTO ecsctl_entities VALUES (2);
INSERT INTO ecsctl_entities VALUES (3);
INSERT INTO ecsctl_entities VALUES (4);
INSERT INTO ecsctl_entities VALUES (5);
INSERT INTO ecsctl_entities VALUES (6);
INSERT INTO ecsctl_entities VALUES (7);
INSERT INTO ecsctl_names VALUES (1, '�"nul\x00''\""');
INSERT INTO ecsctl_names VALUES (-9223372036854775805, 'unmade');
INSERT INTO ecsctl_world VALUES (1, 1, 'sequential', 0, '{"tick":0,"time":0,"rate":60,"seed":0,"draws":0,"nextId":"@8"}', '[]');
INSERT INTO edge VALUES (2, 'NaN', 18446744073709551615, '�"\x00"', NULL);
INSERT INTO edge VALUES (3, '-0', 9223372036854775808, '�"\ufffd\"x\""', '-0');
INSERT INTO edge VALUES (4, 'Infinity', 9223372036854775807, '�"\xff"', 'NaN');
INSERT INTO edge VALUES (5, '-Infinity', 0, '', 0);
INSERT INTO edge VALUES (6, 5e-324, 1, 'NaN', 1.7976931348623157e+308);
INSERT INTO edge VALUES (7, 3, 2, '007', 0.1);
INSERT INTO excluded VALUES (1, 7);
INSERT INTO fields VALUES (1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1);
INSERT INTO health_2 VALUES (1, 1);
INSERT INTO hollow VALUES (1);
INSERT INTO nul_ VALUES (1, 10);
INSERT INTO "select" VALUES (1, 13);
INSERT INTO target VALUES (1, 8);
INSERT INTO "what? $1" VALUES (1, 9);
INSERT INTO "éééééééééééééééééééééé" VALUES (1, 11);
INSERT INTO "éééééééééééééééééééééé_2" VALUES (1, 12);
ALTER TABLE ONLY ecsctl_components
    ADD CONSTRAINT ecsctl_components_pkey PRIMARY KEY (sql_table);
ALTER TABLE ONLY "Health"
    ADD CONSTRAINT "ecsctl_key_Health" PRIMARY KEY (entity);
ALTER TABLE ONLY _ecsctl
    ADD CONSTRAINT ecsctl_key__ecsctl PRIMARY KEY (entity);
ALTER TABLE ONLY _ecsctl_world
    ADD CONSTRAINT ecsctl_key__ecsctl_world PRIMARY KEY (entity);
ALTER TABLE ONLY _pg_class
    ADD CONSTRAINT ecsctl_key__pg_class PRIMARY KEY (entity);
ALTER TABLE ONLY _sqlite_master
    ADD CONSTRAINT ecsctl_key__sqlite_master PRIMARY KEY (entity);
ALTER TABLE ONLY "a""; DROP TABLE ecsctl_world; --"
    ADD CONSTRAINT "ecsctl_key_a""; DROP TABLE ecsctl_world; --" PRIMARY KEY (entity);
ALTER TABLE ONLY ecsctl_entities
    ADD CONSTRAINT ecsctl_key_ecsctl_entities PRIMARY KEY (entity);
ALTER TABLE ONLY ecsctl_ids
    ADD CONSTRAINT ecsctl_key_ecsctl_ids PRIMARY KEY (entity);
ALTER TABLE ONLY ecsctl_names
    ADD CONSTRAINT ecsctl_key_ecsctl_names PRIMARY KEY (entity);
ALTER TABLE ONLY edge
    ADD CONSTRAINT ecsctl_key_edge PRIMARY KEY (entity);
ALTER TABLE ONLY excluded
    ADD CONSTRAINT ecsctl_key_excluded PRIMARY KEY (entity);
ALTER TABLE ONLY fields
    ADD CONSTRAINT ecsctl_key_fields PRIMARY KEY (entity);
ALTER TABLE ONLY health_2
    ADD CONSTRAINT ecsctl_key_health_2 PRIMARY KEY (entity);
ALTER TABLE ONLY hollow
    ADD CONSTRAINT ecsctl_key_hollow PRIMARY KEY (entity);
ALTER TABLE ONLY nul_
    ADD CONSTRAINT ecsctl_key_nul_ PRIMARY KEY (entity);
ALTER TABLE ONLY "select"
    ADD CONSTRAINT ecsctl_key_select PRIMARY KEY (entity);
ALTER TABLE ONLY target
    ADD CONSTRAINT ecsctl_key_target PRIMARY KEY (entity);
ALTER TABLE ONLY "what? $1"
    ADD CONSTRAINT "ecsctl_key_what? $1" PRIMARY KEY (entity);
ALTER TABLE ONLY "éééééééééééééééééééééé"
    ADD CONSTRAINT "ecsctl_key_éééééééééééééééééééééé" PRIMARY KEY (entity);
ALTER TABLE ONLY "éééééééééééééééééééééé_2"
    ADD CONSTRAINT "ecsctl_key_éééééééééééééééééééééé_2" PRIMARY KEY (entity);
CREATE INDEX ecsctl_names_by_name ON ecsctl_names USING hash (name);
