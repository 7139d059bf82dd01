#include "net/curl_session.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>

#include "base/reasons.h"
#include "base/text.h"
#include "base/version.h"
#include "net/address.h"
#include "net/reasons.h"

namespace labport::net {
namespace {

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

// One hop under way: what libcurl's callbacks need, and what they found.
struct Transfer {
  const Hop& hop;
  std::size_t max_bytes;
  std::unique_ptr<CURL, void (*)(CURL*)> easy{curl_easy_init(), curl_easy_cleanup};
  std::array<char, CURL_ERROR_SIZE> detail{};
  std::string body;
  std::size_t received = 0;
  bool blocked = false;
  bool too_large = false;
  bool sent = false;

  template <class Value>
  void set(CURLoption option, Value value) const {
    if (const CURLcode code = curl_easy_setopt(easy.get(), option, value); code != CURLE_OK) {
      throw std::runtime_error(fmt::format("libcurl refused option {}: {}",
                                           static_cast<int>(option), curl_easy_strerror(code)));
    }
  }

  template <class Value>
  [[nodiscard]] Value get(CURLINFO info) const {
    Value value{};
    curl_easy_getinfo(easy.get(), info, &value);
    return value;
  }

  // The operator chose any proxy, so its address may be private.
  bool may_reach(const std::optional<Address>& address) {
    blocked =
        hop.public_only && get<long>(CURLINFO_USED_PROXY) == 0 && !(address && is_public(*address));
    return !blocked;
  }
};

curl_socket_t open_socket(void* user, curlsocktype /*purpose*/, curl_sockaddr* to) {
  if (!static_cast<Transfer*>(user)->may_reach(address_of(to->addr))) return CURL_SOCKET_BAD;
  const int socket = ::socket(to->family, to->socktype, to->protocol);
  if (socket >= 0) ::fcntl(socket, F_SETFD, FD_CLOEXEC);
  return socket;
}

// Checks the address again, since a reused connection may have been opened by a request that was
// allowed private addresses.
int before_sending(void* user, char* peer, char* /*local*/, int /*port*/, int /*local_port*/) {
  Transfer& transfer = *static_cast<Transfer*>(user);
  if (!transfer.may_reach(parse_address(peer))) return CURL_PREREQFUNC_ABORT;
  if (std::exchange(transfer.sent, true) && !transfer.hop.repeatable) return CURL_PREREQFUNC_ABORT;
  return CURL_PREREQFUNC_OK;
}

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* user) {
  Transfer& transfer = *static_cast<Transfer*>(user);
  transfer.too_large = count > transfer.max_bytes - transfer.received;
  if (transfer.too_large) return CURL_WRITEFUNC_ERROR;
  transfer.received += count;
  try {
    if (transfer.hop.on_body && transfer.get<long>(CURLINFO_RESPONSE_CODE) / 100 == 2) {
      transfer.hop.on_body({bytes, count});
    } else {
      transfer.body.append(bytes, count);
    }
  } catch (const std::exception&) {
    return CURL_WRITEFUNC_ERROR;  // No exception may pass through C.
  }
  return count;
}

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c > ' ' && c <= '~' && !std::string_view("\"(),/:;<=>?@[\\]{}").contains(c);
  });
}

Result<HeaderList> header_list(const Hop& hop) {
  if (!is_token(hop.method)) return fail(kInvalidHeader, "{} is no method.", quote(hop.method));
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : hop.headers) {
    const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; };
    if (!is_token(name) || std::ranges::any_of(value, is_control)) {
      return fail(kInvalidHeader, "The header {} holds a character that it may not.", quote(name));
    }
    const std::string line = value.empty() ? name + ";" : fmt::format("{}: {}", name, value);
    if (!list || curl_slist_append(list.get(), line.c_str()) == nullptr) throw std::bad_alloc();
  }
  return list;
}

// Only a proxy knows which address it connects to, so the best check is to look the name up here.
bool resolves_to_private(const std::string& host) {
  if (const auto address = parse_address(host)) return !is_public(*address);
  addrinfo* first = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, nullptr, &first) != 0) return false;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(first, ::freeaddrinfo);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (!address_of(*entry->ai_addr).transform(is_public).value_or(false)) return true;
  }
  return false;
}

std::unexpected<Error> blocked(const Url& url) {
  return fail(kAddressBlocked, "{} is not at a public address.", url.origin);
}

void describe_request(Transfer& transfer, const HeaderList& headers) {
  const Hop& hop = transfer.hop;
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(hop.deadline - std::chrono::steady_clock::now());
  transfer.set(CURLOPT_URL, hop.url.text.c_str());
  transfer.set(CURLOPT_CUSTOMREQUEST, hop.method.c_str());
  if (hop.method == "HEAD") {
    transfer.set(CURLOPT_NOBODY, 1L);
  } else if (hop.method != "GET" || !hop.body.empty()) {
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(hop.body.size()));
    transfer.set(CURLOPT_POSTFIELDS, hop.body.empty() ? "" : &hop.body.front());
  }
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  transfer.set(CURLOPT_USERAGENT, fmt::format("{}/{}", kProgramName, kVersion).c_str());
  transfer.set(CURLOPT_ACCEPT_ENCODING, "");
  transfer.set(CURLOPT_TIMEOUT_MS, std::max<long>(left.count(), 1));
  // libcurl sends a request again when a reused connection turns out to be dead.
  transfer.set(CURLOPT_FRESH_CONNECT, hop.repeatable ? 0L : 1L);
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  transfer.set(CURLOPT_ERRORBUFFER, transfer.detail.data());
  transfer.set(CURLOPT_OPENSOCKETFUNCTION, open_socket);
  transfer.set(CURLOPT_OPENSOCKETDATA, &transfer);
  transfer.set(CURLOPT_PREREQFUNCTION, before_sending);
  transfer.set(CURLOPT_PREREQDATA, &transfer);
  transfer.set(CURLOPT_WRITEFUNCTION, receive);
  transfer.set(CURLOPT_WRITEDATA, &transfer);
}

void set_certificates(const Transfer& transfer, const CaCertificates& certificates) {
  if (!certificates.file.empty()) {
    transfer.set(CURLOPT_CAINFO, certificates.file.c_str());
    transfer.set(CURLOPT_PROXY_CAINFO, certificates.file.c_str());
  } else if (!certificates.pem.empty()) {
    curl_blob blob{.data = const_cast<char*>(certificates.pem.data()),  // NOLINT(*-const-cast)
                   .len = certificates.pem.size(),
                   .flags = CURL_BLOB_NOCOPY};
    transfer.set(CURLOPT_CAINFO_BLOB, &blob);
    transfer.set(CURLOPT_PROXY_CAINFO_BLOB, &blob);
  }
}

CURLcode perform(CURLM* multi, CURL* easy, const std::stop_token& stop) {
  constexpr int kLongestWaitMs = 1000;
  if (curl_multi_add_handle(multi, easy) != CURLM_OK) return CURLE_FAILED_INIT;
  const std::stop_callback wake(stop, [multi] { curl_multi_wakeup(multi); });
  int running = 0;
  while (!stop.stop_requested() && curl_multi_perform(multi, &running) == CURLM_OK && running > 0) {
    curl_multi_poll(multi, nullptr, 0, kLongestWaitMs, nullptr);
  }
  int unread = 0;
  const CURLMsg* done = curl_multi_info_read(multi, &unread);
  const CURLcode code = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl_multi_remove_handle(multi, easy);
  return code;
}

std::unexpected<Error> transfer_error(const Transfer& transfer, CURLcode code, bool stopped) {
  const Hop& hop = transfer.hop;
  const std::string where = hop.url.redacted();
  // The detail of a failure to use a proxy can quote its URL, password and all.
  const bool detailed = transfer.detail[0] != '\0' && code != CURLE_COULDNT_RESOLVE_PROXY;
  const std::string_view why = detailed ? transfer.detail.data() : curl_easy_strerror(code);
  if (transfer.sent && !hop.repeatable) {
    return fail(kOutcomeUnknown, "{} {} was sent, but no whole answer came: {}.", hop.method, where,
                why);
  }
  if (stopped) return fail(kCancelled, "The request to {} was cancelled.", where);
  if (transfer.blocked) return blocked(hop.url);
  if (transfer.too_large) {
    return fail(kReplyTooLarge, "The reply from {} has more than {} bytes.", where,
                transfer.max_bytes);
  }
  if (code == CURLE_OPERATION_TIMEDOUT) {
    return fail(kUpstreamTimeout, "{} did not answer in time: {}.", where, why);
  }
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    return fail(kUntrustedCertificate, "The certificate of {} is not trusted: {}.", hop.url.origin,
                why);
  }
  return fail(kUnreachable, "Could not get {}: {}.", where, why);
}

HopResponse response_of(Transfer& transfer) {
  HopResponse answer{
      .response = {.status = static_cast<int>(transfer.get<long>(CURLINFO_RESPONSE_CODE)),
                   .body = std::move(transfer.body)},
      .retry_after = std::chrono::seconds(transfer.get<curl_off_t>(CURLINFO_RETRY_AFTER))};
  curl_header* header = nullptr;
  while ((header = curl_easy_nextheader(transfer.easy.get(), CURLH_HEADER, -1, header)) !=
         nullptr) {
    std::string& value = answer.response.headers[to_lower(header->name)];
    value.append(value.empty() ? "" : ", ").append(header->value);
  }
  return answer;
}

CURLM* open_multi() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = started == CURLE_OK ? curl_multi_init() : nullptr;
  if (multi == nullptr) throw std::runtime_error("libcurl could not start");
  return multi;
}

}  // namespace

CurlSession::CurlSession(const ClientSettings& settings, const CaCertificates& certificates)
    : settings_(settings),
      certificates_(certificates),
      multi_(open_multi(), [](void* multi) { curl_multi_cleanup(multi); }) {}

Result<HopResponse> CurlSession::send(const Hop& hop, const std::stop_token& stop) {
  const std::string& proxy = hop.url.secure() ? settings_.https_proxy : settings_.http_proxy;
  if (hop.public_only &&
      (is_private_name(hop.url.host) || (!proxy.empty() && resolves_to_private(hop.url.host)))) {
    return blocked(hop.url);
  }
  const HeaderList headers = TRY(header_list(hop));
  Transfer transfer{.hop = hop,
                    .max_bytes = hop.max_reply_bytes.value_or(settings_.max_reply_bytes)};
  describe_request(transfer, headers);
  set_certificates(transfer, certificates_);
  transfer.set(CURLOPT_PROXY, proxy.c_str());
  transfer.set(CURLOPT_NOPROXY, settings_.no_proxy.c_str());
  const CURLcode code = perform(multi_.get(), transfer.easy.get(), stop);
  if (code != CURLE_OK) return transfer_error(transfer, code, stop.stop_requested());
  return response_of(transfer);
}

}  // namespace labport::net
