// The reasons that a conversation gives.
#pragma once

#include "base/error.h"

namespace labport::chat {

inline constexpr Reason kChatUnset{
    .id = "chat_unset",
    .code = ErrorCode::configuration,
    .hint =
        "Set LABPORT_CHAT_PROVIDER to openai, anthropic or ollama, with LABPORT_CHAT_URL, "
        "LABPORT_CHAT_MODEL and, if the server needs one, LABPORT_CHAT_API_KEY."};

inline constexpr Reason kKeyRefused{.id = "model_key_refused",
                                    .code = ErrorCode::unauthorized,
                                    .hint = "Check LABPORT_CHAT_API_KEY, and what it may use."};

inline constexpr Reason kRateLimited{
    .id = "model_rate_limited",
    .code = ErrorCode::overloaded,
    .hint = "Ask again later. If the quota is used up, see the provider's billing page."};

inline constexpr Reason kModelFailed{
    .id = "model_failed",
    .code = ErrorCode::unavailable,
    .hint = "Ask again. If it goes on, `labport doctor` checks the URL and the model."};

inline constexpr Reason kWindowFull{
    .id = "model_window_full",
    .code = ErrorCode::validation,
    .hint =
        "Ask a shorter or narrower question, or give the model a larger window and set "
        "LABPORT_CHAT_CONTEXT_TOKENS."};

inline constexpr Reason kReplyCut{
    .id = "model_reply_cut",
    .code = ErrorCode::validation,
    .hint = "Ask a narrower question, or raise LABPORT_CHAT_REPLY_TOKENS."};

inline constexpr Reason kModelRepeats{.id = "model_repeats",
                                      .code = ErrorCode::validation,
                                      .hint = "Put the question another way, or in smaller steps."};

inline constexpr Reason kQuestionLimit{
    .id = "question_limit",
    .code = ErrorCode::timeout,
    .hint = "Ask in smaller steps, or raise the limit that the message names."};

inline constexpr Reason kConsentNeeded{
    .id = "consent_needed",
    .code = ErrorCode::forbidden,
    .hint = "Only a person can allow this, at a terminal or on the page. Do not try another way."};

inline constexpr Reason kConversationNotFound{
    .id = "conversation_not_found",
    .code = ErrorCode::not_found,
    .hint = "`labport saved` lists the conversations that are kept."};

}  // namespace labport::chat
