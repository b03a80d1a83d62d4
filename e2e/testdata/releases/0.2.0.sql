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
INSERT INTO public.gridstake_events VALUES (1, 'asteroid put', '2026-12-31 05:52:53.791+00', 'shop', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"opens_at":"2020-01-01T00:00:00.123456789Z","max_side":9,"max_claims_per_owner":5,"allow_overlaps":true}', 4527754637882392902, NULL);
INSERT INTO public.gridstake_events VALUES (2, 'staked', '2026-12-31 05:52:53.795+00', 'ada', 'default', 'ada', 0, -2, 2, 1, NULL, NULL, NULL, -827423025432453007, NULL);
INSERT INTO public.gridstake_events VALUES (3, 'staked', '2026-12-31 05:52:53.798+00', 'shop', 'ceres', 'Zoë', 1, -2, 3, 1, NULL, NULL, NULL, -6739336526483025416, NULL);
INSERT INTO public.gridstake_events VALUES (4, 'staked', '2026-12-31 05:52:53.802+00', 'shop', 'ceres', '"bo", \ 地', 2, -2, 4, 1, NULL, NULL, NULL, 5455324805212543476, NULL);
INSERT INTO public.gridstake_events VALUES (5, 'staked', '2026-12-31 05:52:53.806+00', 'shop', 'default', 'bo', -9, -2, -7, 1, NULL, NULL, NULL, 1979820680942152871, NULL);
INSERT INTO public.gridstake_events VALUES (6, 'released', '2026-12-31 05:52:53.809+00', 'shop', 'ceres', '"bo", \ 地', 2, -2, 4, 1, 4, '2026-12-31 05:52:53.802+00', NULL, -7046907262209927210, NULL);
INSERT INTO public.gridstake_events VALUES (7, 'asteroid put', '2026-12-31 05:52:53.814+00', 'shop', 'vesta', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', -4899436425078278730, '{"hold_seconds":3600}');
INSERT INTO public.gridstake_events VALUES (8, 'staked', '2026-12-31 05:52:53.822+00', 'shop', 'vesta', 'ada', 0, -2, 2, 1, NULL, NULL, NULL, 7709600692010690989, '{"ref":"order \"№1\"","expires_at":"2026-12-31T06:52:53.822Z"}');
INSERT INTO public.gridstake_events VALUES (9, 'confirmed', '2026-12-31 05:52:53.828+00', 'shop', 'vesta', 'ada', 0, -2, 2, 1, 8, '2026-12-31 05:52:53.822+00', NULL, -3081765441755522760, '{"ref":"order \"№1\""}');
INSERT INTO public.gridstake_events VALUES (10, 'released', '2026-12-31 05:52:53.83+00', 'shop', 'vesta', 'ada', 0, -2, 2, 1, 8, '2026-12-31 05:52:53.822+00', NULL, 7302401468021515449, '{"ref":"order \"№1\"","reason":"transferred"}');
INSERT INTO public.gridstake_events VALUES (11, 'staked', '2026-12-31 05:52:53.83+00', 'shop', 'vesta', 'bo', 0, -2, 2, 1, NULL, NULL, NULL, -5913670111647471867, '{"ref":"order \"№1\"","replaces":8,"origin":"transferred"}');
INSERT INTO public.gridstake_events VALUES (12, 'staked', '2026-12-31 05:52:53.835+00', 'shop', 'vesta', 'cy', 5, -2, 7, 1, NULL, NULL, NULL, -5104461103690012171, '{"ref":"order 2","expires_at":"2026-12-31T06:52:53.835Z"}');
INSERT INTO public.gridstake_events VALUES (13, 'staked', '2026-12-31 05:52:53.839+00', 'shop', 'default', 'di', 20, -2, 22, 1, NULL, NULL, NULL, 2243885857548110111, '{"ref":"import","staked_at":"2001-02-03T04:05:06.789Z"}');
INSERT INTO public.gridstake_events VALUES (14, 'staked', '2026-12-31 05:52:53.841+00', 'shop', 'default', 'di', 30, -2, 32, 1, NULL, NULL, NULL, 2310570822134762152, NULL);
INSERT INTO public.gridstake_events VALUES (15, 'released', '2026-12-31 05:52:53.847+00', 'shop', 'default', 'di', 30, -2, 32, 1, 14, '2026-12-31 05:52:53.841+00', NULL, -4630602966858457383, '{"reason":"resized"}');
INSERT INTO public.gridstake_events VALUES (16, 'staked', '2026-12-31 05:52:53.847+00', 'shop', 'default', 'di', 30, 0, 35, 5, NULL, NULL, NULL, -2754641460054496551, '{"replaces":14,"origin":"resized"}');
INSERT INTO public.gridstake_events VALUES (17, 'noop', '2026-12-31 05:52:53.944+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 4240746272504447907, NULL);
INSERT INTO public.gridstake_events VALUES (18, 'released', '2026-12-31 05:52:53.95+00', 'shop', 'default', 'bo', -9, -2, -7, 1, 5, '2026-12-31 05:52:53.806+00', NULL, -591862112677196083, NULL);
INSERT INTO public.gridstake_events VALUES (19, 'staked', '2026-12-31 05:52:53.954+00', 'ada', 'default', 'ada', 40, -2, 42, 1, NULL, NULL, NULL, -3259270744455962446, NULL);
INSERT INTO public.gridstake_events VALUES (20, 'confirmed', '2026-12-31 05:52:53.962+00', 'shop', 'vesta', 'cy', 5, -2, 7, 1, 12, '2026-12-31 05:52:53.835+00', NULL, -2195921567728433797, '{"ref":"order 2"}');
INSERT INTO public.gridstake_snapshot VALUES (0, 16, -2754641460054496551, '\x677269647374616b6520736e617073686f740a0220cdd4e4e185f4b9ba4c060e64656661756c7400000000ffdb8ff9ce0300ffdb8ff9ce0300000000000a6365726573000000008084dfe00baab4de75ffdb8ff9ce0300120a02000a766573746100000000ffdb8ff9ce0300ffdb8ff9ce0300000000a03804c6b8c4aad968000006616461000304060002060200085a6fc3ab02030406000410000004626f11030406000c3004060003040602186f726465722022e2849631220010167472616e73666572726564020a04000463790a030406020e6f72646572203296f3fbadd968000002cbd7f882cb2f000004646928030406020c696d706f727400000006e4d7f882cb2f000a3c000a0a0200001c0e726573697a65640090c3985ee689b19d');
INSERT INTO public.gridstake_state VALUES (2, false);
ALTER TABLE ONLY public.gridstake_events
    ADD CONSTRAINT gridstake_events_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.gridstake_snapshot
    ADD CONSTRAINT gridstake_snapshot_pkey PRIMARY KEY (part);
