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
INSERT INTO public.gridstake_events VALUES (1, 'asteroid put', '2026-12-31 05:52:52.723+00', 'shop', 'ceres', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"opens_at":"2020-01-01T00:00:00.123456789Z","max_side":9,"max_claims_per_owner":5,"allow_overlaps":true}', 609856674976415882);
INSERT INTO public.gridstake_events VALUES (2, 'staked', '2026-12-31 05:52:52.739+00', 'ada', 'default', 'ada', 0, -2, 2, 1, NULL, NULL, NULL, -485854711522747846);
INSERT INTO public.gridstake_events VALUES (3, 'staked', '2026-12-31 05:52:52.75+00', 'shop', 'ceres', 'Zoë', 1, -2, 3, 1, NULL, NULL, NULL, -4127872628777810298);
INSERT INTO public.gridstake_events VALUES (4, 'staked', '2026-12-31 05:52:52.758+00', 'shop', 'ceres', '"bo", \ 地', 2, -2, 4, 1, NULL, NULL, NULL, -54011183534084296);
INSERT INTO public.gridstake_events VALUES (5, 'staked', '2026-12-31 05:52:52.761+00', 'shop', 'default', 'bo', -9, -2, -7, 1, NULL, NULL, NULL, 6098195770100282867);
INSERT INTO public.gridstake_events VALUES (6, 'released', '2026-12-31 05:52:52.772+00', 'shop', 'ceres', '"bo", \ 地', 2, -2, 4, 1, 4, '2026-12-31 05:52:52.758+00', NULL, 3489333830581635166);
INSERT INTO public.gridstake_events VALUES (7, 'released', '2026-12-31 05:52:52.849+00', 'shop', 'default', 'bo', -9, -2, -7, 1, 5, '2026-12-31 05:52:52.761+00', NULL, 5630878004927887734);
INSERT INTO public.gridstake_events VALUES (8, 'staked', '2026-12-31 05:52:52.861+00', 'ada', 'default', 'ada', 40, -2, 42, 1, NULL, NULL, NULL, -4258808694877575860);
INSERT INTO public.gridstake_state VALUES (1, false);
ALTER TABLE ONLY public.gridstake_events
    ADD CONSTRAINT gridstake_events_pkey PRIMARY KEY ("position");
