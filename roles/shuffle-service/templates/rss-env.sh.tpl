# Uniffle's start scripts read this. The mounted configuration hides the image's own copy.
HADOOP_HOME=${HADOOP_HOME-/data/rssadmin/hadoop}
RUNNER=$JAVA_HOME/bin/java
JPS=$JAVA_HOME/bin/jps
