#pragma once
in_header __LINE__
