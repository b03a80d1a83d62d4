CREATE TABLE public.gridstake_events (
    "position" bigint NOT NULL,
    type text NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text,
    asteroid text,
    owner text,
    x1 integer,
    y1 integer,
    x2 integer,
    y2 integer,
    claim_id bigint,
    staked_at timestamp with time zone,
    rules json,
    checksum bigint NOT NULL,
    extra json
);
CREATE TABLE public.gridstake_snapshot (
    part integer NOT NULL,
    "position" bigint NOT NULL,
    checksum bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.gridstake_state (
    format integer NOT NULL,
    unfinished boolean NOT NULL
);
INSERT INTO public.gridstake_events VALUES (1, 'asteroid put', '2026-12-31 05:52:55.427+00', 'shop', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"opens_at":"2020-01-01T00:00:00.123456789Z","max_side":9,"max_claims_per_owner":5,"allow_overlaps":true}', 2232405211595511197, NULL);
INSERT INTO public.gridstake_events VALUES (2, 'staked', '2026-12-31 05:52:55.438+00', 'ada', 'default', 'ada', 0, -2, 2, 1, NULL, NULL, NULL, 1366154062425723394, NULL);
INSERT INTO public.gridstake_events VALUES (3, 'staked', '2026-12-31 05:52:55.446+00', 'shop', 'ceres', 'Zoë', 1, -2, 3, 1, NULL, NULL, NULL, -5167763881564026541, NULL);
INSERT INTO public.gridstake_events VALUES (4, 'staked', '2026-12-31 05:52:55.451+00', 'shop', 'ceres', '"bo", \ 地', 2, -2, 4, 1, NULL, NULL, NULL, 1547734198162469598, NULL);
INSERT INTO public.gridstake_events VALUES (5, 'staked', '2026-12-31 05:52:55.458+00', 'shop', 'default', 'bo', -9, -2, -7, 1, NULL, NULL, NULL, -3597016739823568288, NULL);
INSERT INTO public.gridstake_events VALUES (6, 'released', '2026-12-31 05:52:55.463+00', 'shop', 'ceres', '"bo", \ 地', 2, -2, 4, 1, 4, '2026-12-31 05:52:55.451+00', NULL, -1715108645966740289, NULL);
INSERT INTO public.gridstake_events VALUES (7, 'asteroid put', '2026-12-31 05:52:55.473+00', 'shop', 'vesta', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', -8977961897727198188, '{"hold_seconds":3600}');
INSERT INTO public.gridstake_events VALUES (8, 'staked', '2026-12-31 05:52:55.481+00', 'shop', 'vesta', 'ada', 0, -2, 2, 1, NULL, NULL, NULL, 6575259934906316003, '{"ref":"order \"№1\"","expires_at":"2026-12-31T06:52:55.481Z"}');
INSERT INTO public.gridstake_events VALUES (9, 'confirmed', '2026-12-31 05:52:55.49+00', 'shop', 'vesta', 'ada', 0, -2, 2, 1, 8, '2026-12-31 05:52:55.481+00', NULL, 3877791574736220867, '{"ref":"order \"№1\""}');
INSERT INTO public.gridstake_events VALUES (10, 'released', '2026-12-31 05:52:55.496+00', 'shop', 'vesta', 'ada', 0, -2, 2, 1, 8, '2026-12-31 05:52:55.481+00', NULL, -519350329701179648, '{"ref":"order \"№1\"","reason":"transferred"}');
INSERT INTO public.gridstake_events VALUES (11, 'staked', '2026-12-31 05:52:55.496+00', 'shop', 'vesta', 'bo', 0, -2, 2, 1, NULL, NULL, NULL, -921772506494513108, '{"ref":"order \"№1\"","replaces":8,"origin":"transferred"}');
INSERT INTO public.gridstake_events VALUES (12, 'staked', '2026-12-31 05:52:55.503+00', 'shop', 'vesta', 'cy', 5, -2, 7, 1, NULL, NULL, NULL, 3495186580689332574, '{"ref":"order 2","expires_at":"2026-12-31T06:52:55.503Z"}');
INSERT INTO public.gridstake_events VALUES (13, 'staked', '2026-12-31 05:52:55.516+00', 'shop', 'default', 'di', 20, -2, 22, 1, NULL, NULL, NULL, 7518309041341877783, '{"ref":"import","staked_at":"2001-02-03T04:05:06.789Z"}');
INSERT INTO public.gridstake_events VALUES (14, 'staked', '2026-12-31 05:52:55.524+00', 'shop', 'default', 'di', 30, -2, 32, 1, NULL, NULL, NULL, -3041431599954928145, NULL);
INSERT INTO public.gridstake_events VALUES (15, 'released', '2026-12-31 05:52:55.53+00', 'shop', 'default', 'di', 30, -2, 32, 1, 14, '2026-12-31 05:52:55.524+00', NULL, -4597259102889406034, '{"reason":"resized"}');
INSERT INTO public.gridstake_events VALUES (16, 'staked', '2026-12-31 05:52:55.53+00', 'shop', 'default', 'di', 30, 0, 35, 5, NULL, NULL, NULL, 2648404035388378307, '{"replaces":14,"origin":"resized"}');
INSERT INTO public.gridstake_events VALUES (17, 'asteroid put', '2026-12-31 05:52:55.541+00', 'shop', 'vesta', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 55842556677895422, '{"hold_seconds":3600,"admin_only":true}');
INSERT INTO public.gridstake_events VALUES (18, 'noop', '2026-12-31 05:52:55.651+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -5209105763416872283, NULL);
INSERT INTO public.gridstake_events VALUES (19, 'released', '2026-12-31 05:52:55.661+00', 'shop', 'default', 'bo', -9, -2, -7, 1, 5, '2026-12-31 05:52:55.458+00', NULL, 6329429967356505825, NULL);
INSERT INTO public.gridstake_events VALUES (20, 'staked', '2026-12-31 05:52:55.672+00', 'ada', 'default', 'ada', 40, -2, 42, 1, NULL, NULL, NULL, 1261079664355281721, NULL);
INSERT INTO public.gridstake_events VALUES (21, 'confirmed', '2026-12-31 05:52:55.682+00', 'shop', 'vesta', 'cy', 5, -2, 7, 1, 12, '2026-12-31 05:52:55.503+00', NULL, -4585591487760821651, '{"ref":"order 2"}');
INSERT INTO public.gridstake_snapshot VALUES (0, 17, 55842556677895422, '\x677269647374616b6520736e617073686f740a0422fcd395a2cda0b2c601060e64656661756c7400000000ffdb8ff9ce0300ffdb8ff9ce030000000000000a6365726573000000008084dfe00baab4de75ffdb8ff9ce0300120a0200000a766573746100000000ffdb8ff9ce0300ffdb8ff9ce0300000000a03802049cd2c4aad968000006616461000304060002100200085a6fc3ab02030406000418000004626f11030406000c4c04060003040602186f726465722022e2849631220010167472616e73666572726564020e04000463790a030406020e6f7264657220329e8dfcadd968000002d3f1f882cb2f000004646928030406020c696d706f7274000000068af2f882cb2f000a3c000a0a0200001c0e726573697a6564005616106dbbef3a47');
INSERT INTO public.gridstake_state VALUES (3, false);
ALTER TABLE ONLY public.gridstake_events
    ADD CONSTRAINT gridstake_events_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.gridstake_snapshot
    ADD CONSTRAINT gridstake_snapshot_pkey PRIMARY KEY (part);
