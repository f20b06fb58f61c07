-- What a record can be found by, folded as core/recording/search_terms.h says.
CREATE TABLE terms (
    term  {word} NOT NULL,
    owner {int} NOT NULL,
    PRIMARY KEY (term, owner)
) {clustered};

-- What every program that decides must agree on, whatever its own configuration.
CREATE TABLE policy (
    account_key  {text} NOT NULL,
    has_erasures {int} NOT NULL,
    id           {int} PRIMARY KEY
) {table};
INSERT INTO policy (account_key, has_erasures, id) VALUES ('', 0, 1);

-- Hashes of the ids and e-mail addresses of people who have been erased.
CREATE TABLE erasures (
    mark {word} PRIMARY KEY
) {clustered};
