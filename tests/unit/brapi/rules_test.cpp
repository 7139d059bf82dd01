#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "brapi/connection/aliases.h"
#include "brapi/connection/dialect.h"
#include "brapi/query/images.h"
#include "support/results.h"

namespace labport::test {
namespace {

RC_GTEST_PROP(Query, AnyKeyAndValueComeBack, (const std::string& key, const std::string& value)) {
  const json::object parsed =
      net::parse_query(net::percent_encode('k' + key) + '=' + net::percent_encode(value));
  RC_ASSERT((parsed == json::object{{'k' + key, json::array{value}}}));
}

TEST(Dialect, AHostDecidesBeforeAName) {
  const auto id = [](const brapi::ServerNames& names) {
    return choose_dialect({}, names).dialect->id;
  };
  EXPECT_EQ(id({.host = "www.cassavabase.org", .server = "BMS"}), "cassavabase");
  EXPECT_EQ(id({.host = "yambase.org"}), "breedbase");
  EXPECT_EQ(id({.host = "notyambase.org", .organisation = "Irrigation Board"}), "spec");
}

TEST(Dialect, PathsDecideOnlyWhereNoNameDoes) {
  const auto id = [](const brapi::ServerNames& names) {
    return choose_dialect({}, names).dialect->id;
  };
  const std::vector<std::string> services{"breedingmethods", "search/attributevalues",
                                          "search/pedigree", "seedlots/transactions"};
  EXPECT_EQ(id({.path = "/bmsapi/maize/brapi/v2"}), "bms");
  EXPECT_EQ(id({.services = services}), "bms");
  EXPECT_EQ(id({.server = "Plain", .services = services}), "spec");
  EXPECT_EQ(id({.services = {"breedingmethods"}}), "spec");
}

TEST(TokenPath, LosesOnlyTheSegmentBeforeBrapi) {
  EXPECT_EQ(brapi::token_path_without_crop("/a/maize/brapi/v2/token"), "/a/brapi/v2/token");
  EXPECT_EQ(brapi::token_path_without_crop("/maize/brapi/v2/token"), "/brapi/v2/token");
  EXPECT_EQ(brapi::token_path_without_crop("/brapi/v2/token"), std::nullopt);
  EXPECT_EQ(brapi::token_path_without_crop("/maize/api/token"), std::nullopt);
}

TEST(ImageUrl, IsReadAsServersWriteIt) {
  const net::Url base = value_of(net::Url::parse("https://lab.test/brapi/v2"));
  for (const auto& [given, meant] : std::map<std::string, std::string>{
           {"pictures.test/a.png", "https://pictures.test/a.png"},
           {"a.png", "https://lab.test/brapi/v2/a.png"},
           {"/files/a b.png", "https://lab.test/brapi/v2/files/a%20b.png"},
           {"http://lab.test//a.png?to=x//y", "http://lab.test/a.png?to=x//y"}}) {
    EXPECT_EQ(value_of(brapi::image_url(base, given)).text, meant);
  }
}

TEST(Aliases, ABuiltInOneHasItsCreditAndNoneOfTheDefaultSecrets) {
  brapi::Settings settings;
  settings.aliases["DEFAULT"] = {.base_url = value_of(net::Url::parse("https://lab.test/brapi/v2")),
                                 .bearer_token = "secret"};
  const brapi::ServerTarget target = value_of(resolve(settings, {.alias = "t3-oat"}));
  EXPECT_EQ(target.base.text, "https://oat.triticeaetoolbox.org/brapi/v2");
  EXPECT_EQ(target.attribution.value_or(brapi::Attribution()).license, "CC-BY");
  EXPECT_EQ(target.credentials.secret, "");
  EXPECT_EQ(value_of(resolve(settings, {.alias = "other"})).credentials.secret, "secret");
}

}  // namespace
}  // namespace labport::test
