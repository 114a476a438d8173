/* XML as JVMs leave it: cut off, unclosed, restarted, and with other output in between.
 *
 * No parser takes such a file as a document. So it is cut into tags and runs of text, and libxml2
 * reads each as an element of its own. Declarations never reach it, so no entity can be defined,
 * and nothing is fetched. */
#ifndef SM_READERS_GC_XML_H
#define SM_READERS_GC_XML_H

#include "base/text/bytes.h"

/* It lasts for the call that it is passed to. */
typedef struct sm_xml_tag {
    const char *name;
    const unsigned char **attributes; /* as libxml2's SAX interface gives them */
    int attribute_count;
} sm_xml_tag;

typedef struct sm_xml_handlers {
    void *context;
    void (*open)(void *context, const sm_xml_tag *tag);
    void (*close)(void *context, sm_bytes name); /* for end tags only */
    /* Decoded text. A line end straight after a tag is not passed on. May be NULL. */
    void (*text)(void *context, sm_bytes text, bool ends_line);
    void (*refuse)(void *context, sm_bytes piece); /* libxml2 could not read it */
} sm_xml_handlers;

typedef struct sm_xml_scanner sm_xml_scanner;

sm_xml_scanner *sm_xml_open(sm_xml_handlers handlers);
/* Reads the line of that number. Returns whether it is surely markup. */
bool sm_xml_read(sm_xml_scanner *scan, sm_bytes line, int64_t number);
/* Refuses what is left open, and frees it. */
void sm_xml_close(sm_xml_scanner *scan);

/* Empty if the tag has no such attribute. */
sm_bytes sm_xml_attribute(const sm_xml_tag *tag, const char *name);

#endif
