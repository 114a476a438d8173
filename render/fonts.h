/* The fonts of PNG and PDF. */
#ifndef SM_RENDER_FONTS_H
#define SM_RENDER_FONTS_H

/* Makes cairo use the fonts in share/stackmill/fonts and no others, if the program was installed
 * with any, as the tarball's is. Call it before choosing a font, from any thread. */
void sm_use_bundled_fonts(void);

#endif
