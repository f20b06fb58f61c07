-- Set by paydesk demo, whose made-up payments look live.
ALTER TABLE policy ADD COLUMN is_demo {int} NOT NULL DEFAULT 0;
