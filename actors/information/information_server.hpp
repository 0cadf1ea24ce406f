// How a host makes an information server: the role that knows who exists and who is alive.
#pragma once

#include "actors/roles.hpp"

namespace gridmarket {

/// The server of the DIRSS-G paper, with which many resources register.
std::unique_ptr<Role> make_information_server(const Charter& charter);

}  // namespace gridmarket
