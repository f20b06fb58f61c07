#include "core/recording/policy.h"

namespace paydesk {

Policy readPolicy(Connection& database) {
    Policy policy;
    database.select("SELECT account_key, has_erasures, is_demo FROM policy WHERE id = 1", {},
                    [&](const SqlRow& row) { policy = {row.text(0), row.get<bool>(1), row.get<bool>(2)}; });
    return policy;
}

void setAccountKey(Connection& database, const std::string& key) {
    if (readPolicy(database).accountKey != key)
        database.execute("UPDATE policy SET account_key = ? WHERE id = 1", {key});
}

void markAsDemo(Connection& database) {
    database.execute("UPDATE policy SET is_demo = 1 WHERE id = 1");
}

} // namespace paydesk
