#include "core/recording/policy.h"

namespace paydesk {

Policy readPolicy(Connection& database) {
    Policy policy;
    database.select("SELECT account_key, has_erasures FROM policy WHERE id = 1", {},
                    [&](const SqlRow& row) { policy = {row.text(0), row.get<bool>(1)}; });
    return policy;
}

void setAccountKey(Connection& database, const std::string& key) {
    if (readPolicy(database).accountKey != key)
        database.execute("UPDATE policy SET account_key = ? WHERE id = 1", {key});
}

} // namespace paydesk
