/* What is missing from the files of a recording that has ended, as after a full disk. */
#ifndef SM_JVM_FOLDER_LOSSES_H
#define SM_JVM_FOLDER_LOSSES_H

#include "base/text/buffer.h"
#include "jvm/folder/folder.h"

/* Adds to each text what is wrong with that file of one JVM, in words that follow the file's name;
 * nothing if it is whole. `folder_fd` is the folder that the JVM wrote into. */
void sm_find_losses(int folder_fd, uint32_t jvm, sm_buffer losses[SM_PART_COUNT]);

/* Whether our user can write nothing more to the disk of an open folder. */
bool sm_disk_is_full(int folder_fd);

#endif
