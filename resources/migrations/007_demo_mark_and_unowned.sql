-- Set by paydesk demo, whose made-up payments look live.
ALTER TABLE policy ADD COLUMN is_demo {int} NOT NULL DEFAULT 0;

-- Without partial indexes, this one also finds the records that have no owner.
[mysql] ALTER TABLE records DROP INDEX records_by_account, ADD INDEX records_by_account (account, customer, sort_time, num, provider, kind);
