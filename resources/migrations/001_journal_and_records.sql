-- Words in braces are each dialect's own (core/database). Times are microseconds since 1970 in UTC.

CREATE TABLE counters (
    name  {word} PRIMARY KEY,
    value {int} NOT NULL
) {table};
INSERT INTO counters (name, value) VALUES ('created_at', {now}), ('row', 0), ('lease', 0);

-- The journal.
CREATE TABLE deliveries (
    id           {int} PRIMARY KEY,
    provider     {word} NOT NULL,
    event_id     {key},
    type         {text},
    source       {word} NOT NULL,
    record_id    {key},
    record_kind  {word},
    occurred_at  {int},
    received_at  {int} NOT NULL,
    verdict      {word} NOT NULL,
    reason       {text},
    api_version  {text},
    verification {text} NOT NULL,
    parser       {int} NOT NULL,
    payload      {bytes}
) {table};
CREATE INDEX deliveries_by_time ON deliveries (received_at, id, provider, source, verdict);
CREATE INDEX deliveries_by_verdict ON deliveries (verdict, received_at, id, provider);

CREATE TABLE inbox (
    event_id {key} NOT NULL,
    provider {word} NOT NULL,
    delivery {int} NOT NULL,
    PRIMARY KEY (event_id, provider)
) {clustered};

-- Every kind of record. The columns from status to account follow from the state, which refunds and disputes leave
-- to their payment. A row without a status is not listed.
CREATE TABLE records (
    num             {int} PRIMARY KEY,
    id              {key} NOT NULL,
    provider        {word} NOT NULL,
    kind            {word} NOT NULL,
    version         {int} NOT NULL,
    archived        {int} NOT NULL,
    status          {word},
    amount          {int},
    currency        {word},
    live            {int},
    created_at      {int},
    last_event_at   {int},
    customer        {key},
    customer_name   {text},
    customer_email  {text},
    parent          {key},
    name            {text},
    reason          {text},
    amount_captured {int},
    amount_refunded {int},
    amount_disputed {int},
    order_ref       {text},
    invoice         {text},
    method          {text},
    renews          {int},
    trial_ends_at   {int},
    due_at          {int},
    access_until    {int},
    settled_at      {int},
    acknowledge_by  {int},
    doubt           {word},
    items           {bytes},
    account         {key},
    sort_time       {int} NOT NULL,
    sort_amount     {int} NOT NULL,
    entries         {int} NOT NULL,
    state           {bytes}
) {table};
CREATE UNIQUE INDEX records_by_key ON records (id, provider, kind);
CREATE INDEX records_by_time ON records (kind, sort_time, num, provider, sort_amount);
CREATE INDEX records_by_amount ON records (kind, sort_amount, num, provider, sort_time);
CREATE INDEX records_by_status ON records (kind, status, sort_time, num, provider, sort_amount, archived);
[sqlite postgresql] CREATE INDEX records_by_parent ON records (parent) WHERE parent IS NOT NULL;
[mysql] CREATE INDEX records_by_parent ON records (parent);
[sqlite postgresql] CREATE INDEX records_by_customer ON records (customer) WHERE customer IS NOT NULL;
[mysql] CREATE INDEX records_by_customer ON records (customer, sort_time);
[sqlite postgresql] CREATE INDEX records_by_account ON records (account) WHERE account IS NOT NULL;
[mysql] CREATE INDEX records_by_account ON records (account);
[sqlite postgresql] CREATE INDEX records_unowned ON records (sort_time, num, provider, kind) WHERE customer IS NULL AND account IS NULL;
[sqlite postgresql] CREATE INDEX records_to_acknowledge ON records (acknowledge_by) WHERE acknowledge_by IS NOT NULL;
[mysql] CREATE INDEX records_to_acknowledge ON records (acknowledge_by);

CREATE TABLE timeline (
    owner       {int} NOT NULL,
    entry       {int} NOT NULL,
    delivery    {int},
    recorded_at {int} NOT NULL,
    verdict     {word} NOT NULL,
    version     {int} NOT NULL,
    detail      {bytes} NOT NULL,
    PRIMARY KEY (owner, entry)
) {clustered};

CREATE TABLE outbox (
    id         {int} PRIMARY KEY,
    created_at {int} NOT NULL,
    type       {word} NOT NULL,
    record_id  {key} NOT NULL,
    provider   {word} NOT NULL,
    kind       {word} NOT NULL,
    version    {int} NOT NULL,
    owner      {int} NOT NULL,
    live       {int} NOT NULL,
    data       {text} NOT NULL
) {table};
CREATE INDEX outbox_by_time ON outbox (created_at, id, provider);
