#include "ui/widgets/page.h"

namespace paydesk::ui {

Subject subjectFor(const RecordKey& key) {
    if (key.kind == Kind::Dispute)
        return CaseId{key};
    return key.kind == Kind::Customer ? Subject{CustomerId{key.id}} : Subject{key};
}

} // namespace paydesk::ui
