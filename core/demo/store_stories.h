#pragma once

#include "core/demo/story.h"

namespace paydesk::demo {

inline constexpr std::string_view appId = "com.example.brew";
inline constexpr std::int64_t appAppleId = 1234567890;

/// A purchase or a subscription in the shop's app. The payloads are opened notifications.
void tellAppleStory(Stage& stage);
/// Only the start of a subscription.
void tellAppleSubscribing(Stage& stage);

/// The same on Google Play. The payloads are decoded pushes, each with what the API would answer just then.
void tellGoogleStory(Stage& stage);

const Product& pickAppPurchase(Dice& dice);
const Product& pickAppPlan(Dice& dice);

} // namespace paydesk::demo
