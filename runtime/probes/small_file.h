#include "runtime/record/small_file.h"
