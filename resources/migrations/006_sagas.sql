-- Checkouts and refunds. The state is that of core/checkout/saga.h; the other columns repeat it for lists and workers.
CREATE TABLE sagas (
    id           {serial},
    name         {word} NOT NULL UNIQUE,
    kind         {word} NOT NULL,
    created_at   {int} NOT NULL,
    status       {word} NOT NULL,
    payment      {key},
    due_at       {int},
    seen_version {int},
    state        {bytes} NOT NULL
) {table};
CREATE INDEX sagas_by_time ON sagas (created_at, id);
CREATE INDEX sagas_by_status ON sagas (status, created_at, id);
CREATE INDEX sagas_by_payment ON sagas (payment);
