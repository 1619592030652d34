#pragma once

#include "cli/command_table.h"

// The table of commands and the table of flags, set as text in several forms.
namespace swell {
std::string programHelp();
std::string commandHelp(const CommandDescription& command);
std::string manualPage();
std::string markdownReference();
std::string targetList();
}  // namespace swell
