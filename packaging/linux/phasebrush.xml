<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-phasebrush-project">
    <comment>phasebrush project</comment>
    <icon name="phasebrush"/>
    <glob pattern="*.pbproj"/>
  </mime-type>
</mime-info>
