// The reasons that the page's own paths give.
#pragma once

#include "base/error.h"

namespace labport::web {

inline constexpr Reason kUploadTooLarge{
    .id = "upload_too_large",
    .code = ErrorCode::validation,
    .hint = "Put the file in labport's data folder, or raise LABPORT_MAX_UPLOAD_BYTES."};

inline constexpr Reason kUploadsFull{.id = "uploads_full",
                                     .code = ErrorCode::overloaded,
                                     .hint = "Try again later, or raise LABPORT_MAX_UPLOAD_BYTES."};

inline constexpr Reason kTransferNotFound{
    .id = "transfer_not_found",
    .code = ErrorCode::not_found,
    .hint = "Drop the file on the page again, or download it again."};

inline constexpr Reason kBadTransfer{.id = "bad_transfer",
                                     .code = ErrorCode::validation,
                                     .hint = "Mend what the message names, and begin again."};

inline constexpr Reason kBadQuestion{.id = "bad_question",
                                     .code = ErrorCode::validation,
                                     .hint = "Mend what the message names, and ask again."};

inline constexpr Reason kConversationBusy{.id = "conversation_busy",
                                          .code = ErrorCode::conflict,
                                          .hint = "Wait for that answer, or stop it."};

inline constexpr Reason kConversationFull{
    .id = "conversation_full", .code = ErrorCode::validation, .hint = "Begin a new conversation."};

inline constexpr Reason kTooManyQuestions{
    .id = "too_many_questions",
    .code = ErrorCode::overloaded,
    .hint = "Wait for an answer, or stop one, and ask again."};

inline constexpr Reason kQuestionNotWaiting{
    .id = "question_not_waiting",
    .code = ErrorCode::not_found,
    .hint = "The question has gone on or ended. Open its conversation to see how."};

}  // namespace labport::web
