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
    checksum bigint NOT NULL
);
CREATE TABLE public.gridstake_state (
    format integer NOT NULL,
    unfinished boolean NOT NULL
);
INSERT INTO public.gridstake_events VALUES (1, 'asteroid put', '2026-01-02 03:04:05.679+00', 'admin', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"bounds":[-1000000000,-1000000000,1000000000,1000000000],"opens_at":"2026-01-02T03:04:05.679000001Z","closes_at":"2126-01-02T03:04:05.679Z","max_side":50,"max_claims_per_owner":3,"allow_overlaps":true}', 3396968209349965304);
INSERT INTO public.gridstake_events VALUES (2, 'staked', '2026-01-02 03:04:05.68+00', '007', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, NULL, NULL, NULL, -659373157008876853);
INSERT INTO public.gridstake_events VALUES (3, 'staked', '2026-01-02 03:04:05.681+00', NULL, 'ceres', NULL, 0, 0, 2, 1, NULL, NULL, NULL, -8969483672369479869);
INSERT INTO public.gridstake_events VALUES (4, 'released', '2026-01-02 03:04:05.682+00', 'ada', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, 2, '2026-01-02 03:04:05.68+00', NULL, -6201389483515815801);
INSERT INTO public.gridstake_events VALUES (5, 'noop', '2026-01-02 03:04:05.683+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 5618732297369236651);
INSERT INTO public.gridstake_events VALUES (6, 'asteroid put', '2026-01-02 03:04:05.684+00', NULL, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', -635081907340241364);
INSERT INTO public.gridstake_events VALUES (7, 'asteroid put', '2026-01-02 03:04:05.685+00', 'admin', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"bounds":[-1000000000,-1000000000,1000000000,1000000000],"opens_at":"2026-01-02T03:04:05.685000001Z","closes_at":"2126-01-02T03:04:05.685Z","max_side":50,"max_claims_per_owner":3,"allow_overlaps":true}', -4623486688437173611);
INSERT INTO public.gridstake_events VALUES (8, 'staked', '2026-01-02 03:04:05.686+00', '007', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, NULL, NULL, NULL, -2554509855557347581);
INSERT INTO public.gridstake_events VALUES (9, 'staked', '2026-01-02 03:04:05.687+00', NULL, 'ceres', NULL, 0, 0, 8, 1, NULL, NULL, NULL, 6586795945336776372);
INSERT INTO public.gridstake_events VALUES (10, 'released', '2026-01-02 03:04:05.688+00', 'ada', 'ceres', 'Zoë''); DROP TABLE events; -- "007" \', -1000000000, -1000000000, 1000000000, 1000000000, 8, '2026-01-02 03:04:05.686+00', NULL, 94062009030047041);
INSERT INTO public.gridstake_events VALUES (11, 'noop', '2026-01-02 03:04:05.689+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -5376542397035561199);
INSERT INTO public.gridstake_events VALUES (12, 'asteroid put', '2026-01-02 03:04:05.69+00', NULL, 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 9214505063085322761);
INSERT INTO public.gridstake_state VALUES (1, false);
ALTER TABLE ONLY public.gridstake_events
    ADD CONSTRAINT gridstake_events_pkey PRIMARY KEY ("position");
