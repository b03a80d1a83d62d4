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
CREATE TABLE public.gridstake_state (
    format integer NOT NULL,
    unfinished boolean NOT NULL
);
INSERT INTO public.gridstake_events VALUES (1, 'asteroid put', '2026-01-02 03:04:05.679+00', 'admin', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"bounds":[-1000000000,-1000000000,1000000000,1000000000],"opens_at":"2026-01-02T03:04:05.679000001Z","closes_at":"2126-01-02T03:04:05.679Z","max_side":50,"max_claims_per_owner":3,"allow_overlaps":true}', 3396968209349965304, NULL);
INSERT INTO public.gridstake_events VALUES (2, 'staked', '2026-01-02 03:04:05.68+00', '007', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, NULL, NULL, NULL, -659373157008876853, NULL);
INSERT INTO public.gridstake_events VALUES (3, 'staked', '2026-01-02 03:04:05.681+00', NULL, 'ceres', NULL, 0, 0, 2, 1, NULL, NULL, NULL, -8969483672369479869, NULL);
INSERT INTO public.gridstake_events VALUES (4, 'released', '2026-01-02 03:04:05.682+00', 'ada', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, 2, '2026-01-02 03:04:05.68+00', NULL, -6201389483515815801, NULL);
INSERT INTO public.gridstake_events VALUES (5, 'noop', '2026-01-02 03:04:05.683+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 5618732297369236651, NULL);
INSERT INTO public.gridstake_events VALUES (6, 'asteroid put', '2026-01-02 03:04:05.684+00', NULL, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', -635081907340241364, NULL);
INSERT INTO public.gridstake_events VALUES (7, 'asteroid put', '2026-01-02 03:04:05.685+00', 'admin', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"bounds":[-1000000000,-1000000000,1000000000,1000000000],"opens_at":"2026-01-02T03:04:05.685000001Z","closes_at":"2126-01-02T03:04:05.685Z","max_side":50,"max_claims_per_owner":3,"allow_overlaps":true}', -4623486688437173611, NULL);
INSERT INTO public.gridstake_events VALUES (8, 'staked', '2026-01-02 03:04:05.686+00', '007', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, NULL, NULL, NULL, -2554509855557347581, NULL);
INSERT INTO public.gridstake_events VALUES (9, 'staked', '2026-01-02 03:04:05.687+00', NULL, 'ceres', NULL, 0, 0, 8, 1, NULL, NULL, NULL, 6586795945336776372, NULL);
INSERT INTO public.gridstake_events VALUES (10, 'released', '2026-01-02 03:04:05.688+00', 'ada', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, 8, '2026-01-02 03:04:05.686+00', NULL, 94062009030047041, NULL);
INSERT INTO public.gridstake_events VALUES (11, 'noop', '2026-01-02 03:04:05.689+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -5376542397035561199, NULL);
INSERT INTO public.gridstake_events VALUES (12, 'asteroid put', '2026-01-02 03:04:05.69+00', NULL, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 9214505063085322761, NULL);
INSERT INTO public.gridstake_events VALUES (13, 'asteroid put', '2026-01-02 03:04:05.691+00', NULL, 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"max_side":9}', 7509646817471552155, '{"hold_seconds":600}');
INSERT INTO public.gridstake_events VALUES (14, 'staked', '2026-01-02 03:04:05.692+00', 'ada', 'ceres', 'ada', 0, 0, 13, 2, NULL, NULL, NULL, -2991795493969673995, '{"ref":"order \"№7\" \\ <&>  😀","expires_at":"2026-01-02T03:14:05.692Z"}');
INSERT INTO public.gridstake_events VALUES (15, 'confirmed', '2026-01-02 03:04:05.693+00', 'shop', 'ceres', 'ada', 0, 0, 13, 2, 14, '2026-01-02 03:04:05.692+00', NULL, 3851733579654911076, '{"ref":"order \"№7\" \\ <&>  😀"}');
INSERT INTO public.gridstake_events VALUES (16, 'released', '2026-01-02 03:04:05.694+00', NULL, 'ceres', 'ada', 0, 0, 13, 2, 14, '2026-01-02 03:04:05.692+00', NULL, 1141918202183271127, '{"ref":"order \"№7\" \\ <&>  😀","reason":"transferred"}');
INSERT INTO public.gridstake_events VALUES (17, 'staked', '2026-01-02 03:04:05.695+00', NULL, 'ceres', 'bo', 0, 0, 16, 2, NULL, NULL, NULL, 8854018866882174841, '{"replaces":14,"origin":"transferred"}');
INSERT INTO public.gridstake_events VALUES (18, 'released', '2026-01-02 03:04:05.696+00', NULL, 'ceres', 'bo', 0, 0, 16, 2, 17, '2026-01-02 03:04:05.695+00', NULL, -1309866467591072705, '{"replaces":14,"origin":"transferred","reason":"resized"}');
INSERT INTO public.gridstake_events VALUES (19, 'staked', '2026-01-02 03:04:05.697+00', NULL, 'ceres', 'bo', 0, 0, 18, 2, NULL, NULL, NULL, 1284451978061878736, '{"replaces":17,"origin":"resized"}');
INSERT INTO public.gridstake_events VALUES (20, 'staked', '2026-01-02 03:04:05.698+00', 'ada', 'ceres', 'ada', 0, 0, 19, 2, NULL, NULL, NULL, -2574920856146795507, '{"ref":"order \"№7\" \\ <&>  😀","expires_at":"2026-01-02T03:14:05.698Z"}');
INSERT INTO public.gridstake_events VALUES (21, 'released', '2026-01-02 03:04:05.699+00', NULL, 'ceres', 'ada', 0, 0, 19, 2, 20, '2026-01-02 03:04:05.698+00', NULL, 4677100064150342454, '{"ref":"order \"№7\" \\ <&>  😀","expires_at":"2026-01-02T03:14:05.698Z","reason":"expired"}');
INSERT INTO public.gridstake_events VALUES (22, 'staked', '2026-01-02 03:04:05.7+00', 'importer', 'ceres', 'ada', 0, 0, 21, 2, NULL, NULL, NULL, 6396138236506771690, '{"ref":"7","staked_at":"1970-01-01T00:00:00Z"}');
INSERT INTO public.gridstake_events VALUES (23, 'released', '2026-01-02 03:04:05.701+00', NULL, 'ceres', 'ada', 0, 0, 21, 2, 22, '1970-01-01 00:00:00+00', NULL, 3142019984489414861, '{"ref":"7"}');
INSERT INTO public.gridstake_events VALUES (24, 'staked', '2026-01-02 03:04:05.702+00', NULL, 'ceres', 'ada', 0, 0, 23, 2, NULL, NULL, NULL, 1815321897800370843, NULL);
INSERT INTO public.gridstake_events VALUES (25, 'asteroid put', '2026-01-02 03:04:05.702+00', 'shop', 'vesta', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 3611521356692617360, '{"admin_only":true}');
INSERT INTO public.gridstake_events VALUES (26, 'asteroid put', '2026-01-02 03:04:05.702+00', 'shop', 'vesta', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"max_side":9}', -4949744652107924222, NULL);
INSERT INTO public.gridstake_events VALUES (27, 'asteroid put', '2026-01-02 03:04:05.702+00', 'shop', 'vesta', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"max_side":9}', 4028322637084920896, '{"hold_seconds":600,"admin_only":true}');
INSERT INTO public.gridstake_state VALUES (3, false);
ALTER TABLE ONLY public.gridstake_events
    ADD CONSTRAINT gridstake_events_pkey PRIMARY KEY ("position");
