# Write docs/glossary.md from the words' declarations
[group('docs')]
glossary:
    WRITE_GLOSSARY=1 tools/run-tests -p forth3 --test words the_glossary

# Write docs/kernel-words.md from the words' declarations
[group('docs')]
kernel-words:
    UPDATE_DOCS=1 tools/run-tests -p holdall-kernel --test tasks manual::the_glossary

# Make the manual's screenshots again, by typing into the simulator
[group('docs')]
screenshots:
    cargo build -p holdall
    docs/screenshots {{ debug }}/holdall docs/images
