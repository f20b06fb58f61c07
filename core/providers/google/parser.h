#pragma once

#include "core/providers/payload.h"

namespace paydesk::google {

/// Reads a decoded push, a notification, an order or a wrapped answer. Throws `InputError`.
void parse(JsonView payload, Parsed& parsed);

bool recognises(JsonView entry);

/// One object of an answer: a `purchaseToken` with its `subscription` or `product` and its `orders`, or with `gone`.
void readPurchase(JsonView purchase, const When& when, Parsed& parsed);

} // namespace paydesk::google
