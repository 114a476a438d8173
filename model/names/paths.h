/* Absolute paths in frames' names, which would tell a report's readers about the machine. */
#ifndef SM_MODEL_NAMES_PATHS_H
#define SM_MODEL_NAMES_PATHS_H

#include "base/text/bytes.h"

/* The part of `name` that is an absolute path's folders, as "/opt/app/" in "main (/opt/app/a.py)".
 * It is empty if there are none. The path of a request, as in "GET /shop/cart", does not count. */
sm_bytes sm_absolute_folders(sm_bytes name);

/* The same in the name of a class that a script engine made of a path, as "file__home_ann_" in
 * Rhino's "org.mozilla.javascript.gen.file__home_ann_cart_js_1". Slashes may stand for the dots. */
sm_bytes sm_mangled_folders(sm_bytes name);
/* The same in the name of a method of JRuby's, which makes a package of the folders. */
sm_bytes sm_ruby_folders(sm_bytes name);

#endif
